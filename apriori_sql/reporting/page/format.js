// Number formatting.

const createFormatter = (options) => new Intl.NumberFormat("en", options).format;

const formatInteger = createFormatter({ maximumFractionDigits: 0, signDisplay: "negative" });
const formatOneDecimal = createFormatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
const formatTwoDecimals = createFormatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const formatThreeDigits = createFormatter({ maximumSignificantDigits: 3 });
const formatThreeDigitsFloor = createFormatter({ maximumSignificantDigits: 3, roundingMode: "floor" });

const formatCount = (count, noun, plural = `${noun}s`) => `${formatInteger(count)} ${count === 1 ? noun : plural}`;
const formatExpectedCount = (count) => (count >= 10 ? formatOneDecimal(count) : formatThreeDigits(count));

// An `amount` comes from --value. It has no currency, and may be negative or far below 1.
function formatAmount(amount) {
  if (Math.abs(amount) >= 1000 || Number.isInteger(amount)) return formatInteger(amount);
  return Math.abs(amount) >= 1 ? formatTwoDecimals(amount) : formatThreeDigits(amount);
}

const formatRatio = (ratio) => `${ratio.toFixed(2)}×`;

// Only a `fraction` of exactly 1 is "100%". One that would round to it gets more digits: 0.9997 is "99.97%".
function formatPercent(fraction) {
  if (fraction < 0.999 || fraction === 1) return `${formatThreeDigits(100 * fraction)}%`;
  let precision = 3;
  while (precision < 17 && Number((100 * fraction).toPrecision(precision)) === 100) precision++;
  return `${(100 * fraction).toPrecision(precision)}%`;
}

// These two round down, because their results follow the words "at least".
const formatPercentFloor = (fraction) => `${formatThreeDigitsFloor((100 * fraction).toPrecision(12))}%`;
const formatRatioFloor = (ratio) => `${(Math.floor(ratio * 10) / 10).toFixed(1)}×`;
