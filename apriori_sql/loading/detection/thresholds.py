"""The thresholds that the conditions of all layouts share."""

# Fractions of the sampled cells or rows.
# A property of a whole column, with a tolerance for typing errors, notes and missing values.
NEARLY_ALL = 0.9
# A clear majority. An item passes this test for variation even if some transactions list it twice.
MOST = 0.7
HALF = 0.5
# Too frequent to be an exception. With a mean of two rows per transaction, half of all ids are repeats.
MANY = 0.3
# The most that exceptions can account for.
SOME = 0.2
FEW = 0.1
# The least that is not a stray cell.
RARE = 0.05

# In fewer rows than this, any pattern can occur by chance, so tests of frequencies are skipped.
MIN_ROWS = 10
# A test that compares two frequencies needs this many rows.
MIN_COMPARED_ROWS = 20
# Two or three values or adjacent columns can match by chance. This many are a pattern.
MIN_PATTERN_LENGTH = 4
# A column with fewer distinct words than this is a category, such as a weekday, and not an id.
MIN_ID_VALUES = 8
# A value that has more rows than this on average is a category. If its rows are not adjacent, the limit is stricter.
MAX_ROWS_PER_ID = 200
MAX_ROWS_PER_SCATTERED_ID = 30
# A column with more distinct numbers than this is a measurement, and not a category.
MAX_CATEGORIES = 20
# Tests that compare cells across columns read only this many columns, to bound their time on wide files.
MAX_COMPARED_COLUMNS = 100
# Below a possible header or title, fewer rows than the minimum show no shape. The maximum bounds the time.
MIN_BODY_ROWS = 6
MAX_BODY_ROWS = 400
