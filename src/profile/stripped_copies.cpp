#include "profile/stripped_copies.hpp"

#include "binary/code.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"

namespace tandem {

StrippedCopies::StrippedCopies(const Side& side) {
  for (const fs::path& artifact : side.artifacts) {
    add(artifact);
  }
}

bool StrippedCopies::add(const fs::path& file) {
  if (!code_size(file) || copies_.contains(fs::canonical(file)) || file.parent_path() == folder_.path()) {
    return false;
  }
  const fs::path original = fs::canonical(file);
  const fs::path copy = folder_.path() / original.filename();
  const ToolOutput output =
      run_tool({.argv = {"objcopy", "--strip-debug", original.generic_string(), copy.generic_string()}});
  if (!output.succeeded()) {
    throw Error("objcopy cannot copy " + original.generic_string() + " for valgrind; compile with -gdwarf-4");
  }
  copies_[original] = copy;
  // The loader asks for libfoo.so.1.2 as libfoo.so.1.
  std::error_code exists_already;
  for (fs::path name = copy.stem(); name.has_extension() && contains(name.generic_string(), ".so");
       name = name.stem()) {
    fs::create_symlink(copy, folder_.path() / name, exists_already);
  }
  return true;
}

void StrippedCopies::redirect(Command& command) const {
  std::error_code no_such_file;
  for (std::string& word : command.argv) {
    if (const auto copy = copies_.find(fs::canonical(command.directory / word, no_such_file));
        copy != copies_.end()) {
      word = copy->second.generic_string();
    }
  }
  // The originals' folders stand in for $ORIGIN.
  std::string search_path = folder_.path().generic_string();
  for (const auto& [original, copy] : copies_) {
    search_path += ":" + original.parent_path().generic_string();
  }
  constexpr const char* variable = "LD_LIBRARY_PATH";
  const auto own = command.environment.try_emplace(variable, environment_variable(variable)).first;
  own->second = own->second.value_or("").empty() ? search_path : search_path + ":" + own->second.value_or("");
}

}  // namespace tandem
