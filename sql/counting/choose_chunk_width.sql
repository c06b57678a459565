-- Input:  extensions (prefix_item, is_masked); items (rank, support); slice_count;
--         optional projected_masks (prefix_item, multiplicity).
-- Output: one row, with the digit_bits and the chunk_width (in words) that minimize the estimated cost of counting.
-- Multiplicities are written in base 2^digit_bits: see `counting/words_from_masks.sql`. A small base gives fewer bits,
-- but more weights, and each weight needs separate chunks.
-- The cost of a bitmap is reads * chunks * (chunk_width + 6), because joining and summing a chunk costs about as much
-- as 6 words. The number of reads is a heuristic that grows with the number of extensions of the prefix item.
with prefixes as (
    select prefix_item, is_masked, count(*) as extension_count from {{ extensions }} group by prefix_item, is_masked
),

digit_sizes as (
    select unnest([1, 2, 3, 5, 10]) as digit_bits
),

bitmaps as (
    select
        digit_sizes.digit_bits,
        items.support / {{ slice_count }} as bit_length,
        3 * {{ slice_count }} * pow(prefixes.extension_count, 2) as read_count
    from prefixes
    inner join {{ items }} as items on prefixes.prefix_item = items.rank and not prefixes.is_masked
    cross join digit_sizes
    {% if projected_masks %}
    union all
    select
        digit_bits,
        sum(mask_count * ((multiplicity >> log2_weight) % (1 << digit_bits))) as bit_length,
        pow(extension_count, 3) as read_count
    from (
        select *, unnest(range(0, floor(log2(multiplicity))::integer + 1, digit_bits)) as log2_weight
        from (
            select prefix_item, multiplicity, count(*) as mask_count
            from {{ projected_masks }}
            group by prefix_item, multiplicity
        ), digit_sizes
    ) as digits
    inner join prefixes on digits.prefix_item = prefixes.prefix_item
    group by digits.prefix_item, extension_count, digit_bits, log2_weight
    {% endif %}
)

select lengths.digit_bits, widths.chunk_width
from (
    select digit_bits, ceil(bit_length / 127) as word_count, sum(read_count) as read_count from bitmaps group by all
) as lengths
cross join range(1, 17) as widths (chunk_width)
group by lengths.digit_bits, widths.chunk_width
-- The 3e5 is a fixed cost per word: each word lengthens every statement, which matters when there is little to count.
order by
    sum(lengths.read_count * ceil(lengths.word_count / widths.chunk_width) * (widths.chunk_width + 6))
    + 3e5 * widths.chunk_width,
    lengths.digit_bits
limit 1
