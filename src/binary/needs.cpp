#include "binary/needs.hpp"

#include <algorithm>
#include <array>

#include "binary/executable.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

struct Architecture {
  std::string_view name;
  std::string_view runs_on;  ///< How the `uname -m` of the machines that run it may begin.
};

constexpr std::array<Architecture, 11> architectures{{
    {"x86_64", "x86_64 amd64 i686"},
    {"i686", "x86_64 amd64 i386 i486 i586 i686"},
    {"aarch64", "aarch64 arm64 armv8"},
    {"arm", "aarch64 arm"},
    {"riscv64", "riscv64"},
    {"riscv32", "riscv"},
    {"ppc64", "ppc64"},
    {"ppc", "ppc"},
    {"s390x", "s390x"},
    {"mips64", "mips64"},
    {"mips", "mips"},
}};

std::optional<fs::path> find_own_library(const std::string& asked, const fs::path& user,
                                         const Executable& needs) {
  const std::string name(text_after(asked, "@rpath/").value_or(asked));
  // A DLL is looked for beside the program, and in no folder that the program names.
  for (std::string folder :
       needs.format == Executable::Format::pe ? std::vector<std::string>{"$ORIGIN"} : needs.search_path) {
    std::error_code ignored;
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}", "@loader_path", "@executable_path"}) {
      if (folder.starts_with(origin)) {
        folder.replace(0, origin.size(), fs::canonical(user, ignored).parent_path().generic_string());
      }
    }
    fs::path candidate = (fs::path(folder) / name).lexically_normal();
    const bool of_system =
        candidate.generic_string().starts_with("/usr/lib") || candidate.generic_string().starts_with("/lib");
    const auto found = of_system || contains(name, "/") ? std::nullopt : read_executable(candidate);
    if (found && found->architecture == needs.architecture) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace

bool can_run(const std::string& machine, const std::string& architecture) {
  const auto runs = [&](const Architecture& known) {
    return std::ranges::any_of(split_blanks(known.runs_on),
                               [&](std::string_view start) { return machine.starts_with(start); });
  };
  const auto* wanted = std::ranges::find(architectures, architecture, &Architecture::name);
  return wanted == architectures.end() || runs(*wanted) || std::ranges::none_of(architectures, runs);
}

std::string library_stem(const fs::path& file) {
  static const Regex library(R"(^(.+?)(?:\.so(?:\..*)?|(?:\.\d+)*\.dylib|(?i:\.dll))$)");
  const std::string name = file.filename().generic_string();
  const auto found = library.all_captures(name);
  return found.empty() ? "" : std::string(found[0][1]);
}

bool is_static_library(const fs::path& file) {
  return file.extension() == ".a" || file.extension() == ".lib";
}

std::vector<fs::path> own_libraries(const fs::path& program) {
  std::vector<fs::path> found{program};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const fs::path user = found[next];
    const Executable needs = read_executable(user).value_or(Executable{});
    for (const auto& name : needs.libraries) {
      const auto library = find_own_library(name, user, needs);
      if (library && std::ranges::find(found, library->filename(), &fs::path::filename) == found.end()) {
        found.push_back(*library);
      }
    }
  }
  return {found.begin() + 1, found.end()};
}

}  // namespace tandem
