#include "variant/edits.hpp"

#include <algorithm>
#include <array>

#include "text/strings.hpp"
#include "variant/git.hpp"

namespace tandem {
namespace {

bool is_comment_or_blank(std::string_view line) {
  const auto text = trimmed(line);
  return text.empty() || text == "*" ||
         std::ranges::any_of(std::array{"//", "/*", "* ", "*/"},
                             [&](const char* start) { return text.starts_with(start); });
}

std::size_t indentation(std::string_view line) { return line.find_first_not_of(" \t"); }

/// Git puts a name with odd characters in quotes, and a tab after one with spaces.
std::string path_in_patch(std::string_view name) {
  name = name.substr(0, name.find('\t'));
  if (!name.starts_with('"')) {
    return std::string(name.substr(std::min<std::size_t>(2, name.size())));
  }
  std::string path;
  for (std::size_t at = 3; at + 1 < name.size(); ++at) {
    path += name[name[at] == '\\' ? ++at : at];
  }
  return path;
}

class PatchReader {
 public:
  void read(std::string_view line) {
    if (line.starts_with("diff ")) {
      end_edit();
      in_file_ = false;
      headings_.clear();
      line_number_ = 0;
    } else if (!in_file_) {
      file_ = line.starts_with("+++ ") ? path_in_patch(line.substr(4)) : file_;
      in_file_ = line.starts_with("@@");
    } else if (line.starts_with('+') || line.starts_with('-')) {
      take_changed(line.substr(1), line[0] == '+');
    } else if (!line.starts_with('\\')) {
      end_edit();
      pass(line.substr(std::min<std::size_t>(1, line.size())));
    }
  }

  std::vector<Edit> finish() && {
    end_edit();
    return std::move(edits_);
  }

 private:
  /// A line's headings are the last lines before it that are less and less indented.
  void leave_blocks(std::string_view line) {
    while (!headings_.empty() && indentation(headings_.back()) >= indentation(line)) {
      headings_.pop_back();
    }
  }

  static bool has_own_indentation(std::string_view line) {
    const auto text = trimmed(line);
    return !is_comment_or_blank(text) && !text.starts_with('#') && !text.starts_with('{') &&
           !text.ends_with(':');
  }

  void pass(std::string_view line) {
    ++line_number_;
    if (has_own_indentation(line)) {
      leave_blocks(line);
      headings_.push_back(line);
    }
  }

  void take_changed(std::string_view line, bool is_new) {
    if (!is_comment_or_blank(line)) {
      if (!edit_) {
        edit_ = {.lines = {file_}};
        const auto is_outside = [&](std::string_view heading) {
          return indentation(heading) < indentation(line);
        };
        std::ranges::copy_if(headings_, std::back_inserter(enclosing_), is_outside);
      }
      edit_->text.emplace_back(line);
      if (is_new) {
        edit_->lines.first = edit_->lines.first == 0 ? line_number_ + 1 : edit_->lines.first;
        edit_->lines.last = line_number_ + 1;
      }
    }
    if (is_new) {
      pass(line);
    }
  }

  void end_edit() {
    if (edit_ && line_number_ > 0) {
      if (edit_->lines.first == 0) {  // lines were only deleted, after this one
        edit_->lines.first = edit_->lines.last = line_number_;
      }
      edit_->text.insert(edit_->text.begin(), enclosing_.begin(), enclosing_.end());
      edits_.push_back(std::move(*edit_));
    }
    edit_.reset();
    enclosing_.clear();
  }

  std::string file_;
  bool in_file_ = false;
  int line_number_ = 0;  ///< Of the last line of the new file.
  std::vector<std::string_view> headings_;
  std::vector<std::string_view> enclosing_;
  std::optional<Edit> edit_;
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> parse_edits(std::string_view patch) {
  PatchReader reader;
  for (std::size_t start = 0; start < patch.size();) {
    const std::string_view line = patch.substr(start, patch.find('\n', start) - start);
    reader.read(line);
    start += line.size() + 1;
  }
  return std::move(reader).finish();
}

std::vector<Edit> edits_between(const Build& first, const Build& second) {
  const Recipe& recipe = second.recipe;
  if (!first.recipe.is_commit() || first.info.commit.empty() || !recipe.source_dir.empty() ||
      !recipe.prebuilt_dir.empty()) {
    return {};
  }
  // `git diff` would refresh the user's index, and follow the user's settings.
  std::vector<std::string> words{
      "-c",         "core.quotePath=false", recipe.is_commit() ? "diff-tree" : "diff-index", "-r", "-p", "-M",
      "-U10000000", first.info.commit};
  if (recipe.is_commit()) {
    words.push_back(second.info.commit);
  }
  words.emplace_back("--");
  for (const char* extension : {"c", "cc", "cpp", "cxx", "c++", "cppm", "ixx", "h", "hh", "hpp", "hxx", "inl",
                                "inc", "ipp", "tcc", "s", "asm"}) {
    words.push_back(std::string(":(icase)*.") + extension);
  }
  return parse_edits(Git(first.user_root).ask(words).value_or(""));
}

}  // namespace tandem
