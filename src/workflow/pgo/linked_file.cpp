#include "workflow/pgo/linked_file.hpp"

#include <algorithm>
#include <array>

#include "process/files.hpp"
#include "variant/build_state.hpp"

namespace tandem {

LinkedFile::LinkedFile(fs::path build_dir, fs::path path, fs::path copies)
    : build_dir_(std::move(build_dir)), path_(std::move(path)), copies_(std::move(copies)) {
  if (!holds(Form::bolted) && !holds(Form::instrumented) && !holds(Form::linked)) {
    fs::create_directories(copy(Form::linked).parent_path());
    fs::copy_file(path_, copy(Form::linked), fs::copy_options::overwrite_existing);
  }
}

std::string LinkedFile::name() const { return path_.lexically_relative(build_dir_).string(); }

std::string LinkedFile::key() const {
  std::string key = name();
  std::ranges::replace(key, '/', '#');
  return key;
}

fs::path LinkedFile::copy(Form form) const {
  static constexpr std::array extensions{".linked", ".instrumented", ".bolted"};
  return copies_ / (key() + extensions.at(static_cast<std::size_t>(form)));
}

bool LinkedFile::holds(Form form) const {
  std::error_code missing;
  return fs::file_size(copy(form), missing) == fs::file_size(path_) &&
         read_bytes(copy(form)) == read_bytes(path_);
}

void LinkedFile::put(Form form) const {
  if (holds(form)) {
    return;
  }
  const fs::path partial = path_.string() + ".partial";
  fs::copy_file(copy(form), partial, fs::copy_options::overwrite_existing);
  fs::permissions(partial, fs::status(path_).permissions());
  fs::last_write_time(partial, fs::last_write_time(path_));
  fs::rename(partial, path_);
  BuildState(build_dir_).accept_output(path_);
}

}  // namespace tandem
