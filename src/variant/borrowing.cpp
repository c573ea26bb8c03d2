#include "variant/borrowing.hpp"

#include <algorithm>

#include "process/files.hpp"
#include "process/system.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/lending.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

struct Compilation {
  fs::path object;
  fs::path dependency_file;
  std::vector<std::string> preprocessor;  ///< Writes the dependency file too. Its output is not named yet.

  fs::path record() const { return object.generic_string() + ".inputs"; }
};

/// Absent if the command reads or writes files that the preprocessor does not, or puts a path of this build
/// into the code.
std::optional<Compilation> parse_compilation(const std::vector<std::string>& words, const BuildHome& home) {
  static const Regex untracked(
      "^(@|-E$|--$|-X|-Wa,|-Wp,(?!-[DU][^,]*$)|--?specs|--?coverage|-save-temps|-gsplit-dwarf|-include-pch|"
      "-Winvalid-pch|-f(lto|profile|auto-profile|test-coverage|plugin|pass-plugin|module|dump|stack-usage|"
      "sanitize[-a-z]*list))");
  static const Regex with_path(
      "^(-I|-isystem|-iquote|-idirafter|-include|-o$|-c$|-MF$|-MT$|-f(?:file|debug|macro)-prefix-map=)(.*)$");
  static const Regex c_or_cxx(R"((?i)\.(c|cc|cpp|cxx|c\+\+)\.o$)");
  Compilation compilation;
  auto& kept = compilation.preprocessor;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto found = with_path.captures(*word);
    if (untracked.search(*word) || (!found && home.is_mentioned_in(*word))) {
      return std::nullopt;
    }
    if (!found || !(*found)[2].empty() || word + 1 == words.end()) {
      kept.push_back(*word);
    } else if (const std::string& option = *word++; option == "-o") {
      compilation.object = fs::absolute(*word);
    } else if (option == "-c") {
      kept.insert(kept.end(), {"-P", "-E", *word});
    } else {
      kept.insert(kept.end(), {option, *word});
      compilation.dependency_file = option == "-MF" ? fs::absolute(*word) : compilation.dependency_file;
    }
  }
  const bool is_usual = std::ranges::count(kept, "-E") == 1 && std::ranges::count(kept, "-MD") > 0 &&
                        !compilation.dependency_file.empty() &&
                        c_or_cxx.search(compilation.object.generic_string());
  return is_usual ? std::optional(compilation) : std::nullopt;
}

/// The prerequisites in a compiler's rule for make.
std::vector<std::string> prerequisites(std::string_view rule) {
  static const Regex word(R"((?:\\[ #]|[^\s\\]|\\(?!\n))+)");
  static const Regex letter(R"(\\([ #])|\$(\$)|(.))");
  std::vector<std::string> files;
  for (const auto& found : word.all_captures(text_after(rule, ": ").value_or(""))) {
    std::string& name = files.emplace_back();
    for (const auto& part : letter.all_captures(found[0])) {
      name.append(part[1]).append(part[2]).append(part[3]);
    }
  }
  return files;
}

/// All that decides the object: the command, the text that the compiler sees, and the files that this came
/// from, which give it its lines and columns. Absent if that is not all.
std::optional<std::string> describe_inputs(const std::vector<std::string>& command,
                                           const Compilation& compilation) {
  static const Regex read_by_assembler(R"(\.incbin|\.include\s*("\s*")?\s*\\")");
  const std::string seen = compilation.object.generic_string() + ".i";
  std::vector<std::string> preprocessor = compilation.preprocessor;
  preprocessor.insert(preprocessor.end(), {"-o", seen});
  const auto text = succeeds_quietly(preprocessor) ? read_bytes(seen) : std::nullopt;
  fs::remove(seen);
  if (!text || read_by_assembler.search(*text)) {
    return std::nullopt;
  }
  std::string inputs = join_words(command) + "\n" + digest(*text);
  for (const char* name : {"COMPILER_PATH", "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS"}) {
    inputs += "\n" + environment_variable(name).value_or("");
  }
  inputs += contains(inputs, "=native") ? describe_machine()["processor"] : "";
  const auto files = prerequisites(read_bytes(compilation.dependency_file).value_or(""));
  for (const std::string& file : files) {
    const auto bytes = read_bytes(file);
    if (!bytes) {
      return std::nullopt;
    }
    inputs.append("\n").append(digest(*bytes)).append(file);
  }
  return files.empty() ? std::nullopt : std::optional(inputs);
}

}  // namespace

bool borrow_object(const fs::path& build_dir, const std::vector<std::string>& command) {
  const auto [own, lenders] = read_lenders(build_dir);
  const auto compilation = own.build.empty() ? std::nullopt : parse_compilation(command, own);
  if (!compilation) {
    return false;
  }
  fs::remove(compilation->object);
  fs::remove(compilation->record());
  const auto inputs = describe_inputs(command, *compilation);
  if (!inputs) {
    return false;
  }
  write_atomically(compilation->record(), *inputs);
  for (const BuildHome& lender : lenders) {
    const auto object = read_bytes(own.moved_to(lender, compilation->object.generic_string()));
    if (object && !object->empty() && !lender.is_mentioned_in(*object) &&
        read_bytes(own.moved_to(lender, compilation->record().generic_string())) ==
            own.moved_to(lender, *inputs)) {
      write_atomically(compilation->object, *object);
      return true;
    }
  }
  return false;
}

}  // namespace tandem
