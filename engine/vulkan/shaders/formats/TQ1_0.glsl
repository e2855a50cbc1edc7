// Planes: 48 bytes of five digits, 4 of four, the scale.

const uint group = 32;
const uint zero = 1;
const bool hasOffsets = false;

// Each byte is a base-three fraction of 256; a power of three brings one of its digits to the front.
uvec4 digits(uvec4 fractions, uvec4 powers) {
    const uint lowBytes = 0x00FF00FFu;
    const uvec4 even = ((fractions & lowBytes) * powers & lowBytes) * 3 & ~lowBytes;
    const uvec4 odd = ((fractions >> 8 & lowBytes) * powers & lowBytes) * 3 & ~lowBytes;
    return even >> 8 | odd;
}

uvec4 sixteenCodes(Row row, uint block, uint index) {
    const uint place = mix(index - 10, index / 2, index < 10);
    const uint power = mix(81u, 0x1B090301u >> place % 4 * 8 & 255, place < 4);
    const uvec4 fractions = quadAt(row, 0, 3 * block + mix(2u, index % 2, index < 10));
    const bvec4 last = bvec4(index == 15);
    return digits(mix(fractions, uvec4(wordAt(row, 48, block)), last),
                  mix(uvec4(power), uvec4(1, 3, 9, 27), last));
}

Run loadRun(Row row, uint run) {
    const uint block = run / 8;
    return Run(uvec4[2](sixteenCodes(row, block, run % 8 * 2), sixteenCodes(row, block, run % 8 * 2 + 1)),
               vec2(halfAt(row, 52, block)), vec2(0));
}
