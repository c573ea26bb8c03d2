#include "workflow/pgo/linked_file.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include "pgo/bolt.hpp"
#include "process/files.hpp"
#include "process/run.hpp"
#include "text/lines.hpp"
#include "text/strings.hpp"
#include "variant/build_state.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

constexpr std::array form_extensions{".linked", ".instrumented", ".bolted"};

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  std::error_code missing;
  return fs::file_size(one, missing) == fs::file_size(other, missing) && fs::exists(one) &&
         read_bytes(one) == read_bytes(other);
}

void replace_keeping_time(const fs::path& file, const fs::path& content) {
  const fs::path partial = file.generic_string() + ".partial";
  fs::copy_file(content, partial, fs::copy_options::overwrite_existing);
  fs::permissions(partial, fs::status(file).permissions());
  fs::last_write_time(partial, fs::last_write_time(file));
  fs::rename(partial, file);
}

}  // namespace

fs::path bolt_folder(const fs::path& build_dir) { return build_dir / "tandem" / "bolt"; }

LinkedFile::LinkedFile(fs::path build_dir, fs::path path)
    : build_dir_(std::move(build_dir)), path_(std::move(path)) {
  if (!holds(Form::bolted) && !holds(Form::instrumented) && !holds(Form::linked)) {
    fs::create_directories(bolt_folder(build_dir_));
    fs::copy_file(path_, copy(Form::linked), fs::copy_options::overwrite_existing);
  }
}

std::string LinkedFile::name() const { return path_.lexically_relative(build_dir_).generic_string(); }

std::string LinkedFile::key() const {
  std::string key = name();
  std::ranges::replace(key, '/', '#');
  return key;
}

fs::path LinkedFile::copy(Form form) const {
  return bolt_folder(build_dir_) / (key() + form_extensions.at(static_cast<std::size_t>(form)));
}

bool LinkedFile::holds(Form form) const { return have_same_bytes(copy(form), path_); }

void LinkedFile::put(Form form) const {
  const auto is_another_form = [&](const fs::path& file) {
    return !have_same_bytes(copy(form), file) &&
           std::ranges::any_of(std::array{Form::linked, Form::instrumented, Form::bolted},
                               [&](Form other) { return have_same_bytes(copy(other), file); });
  };
  for (const fs::path& file : files_under(build_dir_)) {
    if (!fs::is_symlink(file) && !is_inside(file, bolt_folder(build_dir_)) && is_another_form(file)) {
      replace_keeping_time(file, copy(form));
    }
  }
  if (!holds(form)) {
    replace_keeping_time(path_, copy(form));
  }
  BuildState(build_dir_).accept_output(path_);
}

bool link_for_bolt(const fs::path& build_dir, const std::vector<std::string>& command, std::ostream& errors) {
  const auto option = std::ranges::find(command, "-o");
  const fs::path output = command.end() - option > 1 ? *std::next(option) : "";
  if (contains(output.generic_string(), "CMakeRelink.dir")) {
    errors << "linking again for the installation would undo BOLT; do not set CMAKE_NO_BUILTIN_CHRPATH\n";
    return false;
  }
  const ToolOutput linked = run_tool({without_stripping(command)});
  errors << linked.out << linked.err;
  if (const fs::path list = bolt_folder(build_dir) / "files"; linked.succeeded() && fs::exists(list)) {
    LineReader reader(list);
    while (reader.next()) {
      const fs::path bolted = reader.next().value_or("");
      if (have_same_bytes(fs::path(bolted).replace_extension(form_extensions.front()), output)) {
        replace_keeping_time(output, bolted);
      }
    }
  }
  return linked.succeeded();
}

}  // namespace tandem
