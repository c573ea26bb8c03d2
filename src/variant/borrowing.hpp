#pragma once

#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// Is given each compiler command of a commit's build, in the folder where it is to run. Copies the object
/// from a lender if the compiler would make the same, and otherwise returns false. It would if the lender's
/// command was the same, the preprocessor makes the same text, and every file that it reads is the same.
/// Whatever those do not cover is compiled.
bool borrow_object(const fs::path& build_dir, const std::vector<std::string>& command);

}  // namespace tandem
