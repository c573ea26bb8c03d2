#pragma once

#include <string>
#include <string_view>

namespace tandem {

/// The qualified name in a signature: "int ns::f<int> (char) const" gives "ns::f<int>".
std::string name_in_signature(std::string_view signature);

/// The same for a linker symbol. One that is not mangled is returned as it is.
std::string name_of_symbol(std::string_view symbol);

}  // namespace tandem
