#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tandem {

/// The qualified name in a signature: "int ns::f<int> (char) const" gives "ns::f<int>".
std::string name_in_signature(std::string_view signature);

/// The same for a linker symbol. One that is not mangled is returned as it is.
std::string name_of_symbol(std::string_view symbol);

/// As name_in_signature, without template arguments and tags. A lambda goes by the function around it.
std::string bare_name(std::string_view signature);

/// The words in a piece of C or C++.
std::vector<std::string_view> identifiers_in(std::string_view code);

}  // namespace tandem
