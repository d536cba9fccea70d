#pragma once

// Older compilers cannot ask the processor for these instructions.
namespace heed {

/// Tells whether this processor has AVX-VNNI, or ARM's SDOT.
bool has_optional_byte_dots();
/// Tells whether this processor has AVX-512 BF16, or ARM's BFDOT.
bool has_bfloat16_dots();

}  // namespace heed
