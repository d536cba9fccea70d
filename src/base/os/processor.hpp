#pragma once

namespace heed {

/// Tells whether this processor has AVX-VNNI, or ARM's SDOT. Older compilers cannot ask for either.
bool has_optional_byte_dots();

}  // namespace heed
