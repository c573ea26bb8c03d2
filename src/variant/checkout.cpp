#include "variant/checkout.hpp"

#include <fmt/core.h>

#include "model/error.hpp"
#include "model/host.hpp"
#include "process/files.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

void create_checkout(const Git& origin, const std::string& commit, const fs::path& folder);

/// A partial clone downloads file contents when git first reads them. A diff asks for all in one request.
void download_missing_files(const Git& origin, const std::string& commit) {
  if (!origin.ask({"config", "--get-regexp", R"(^(remote\..*\.promisor|extensions\.partialclone)$)"})) {
    return;
  }
  const auto empty_tree = origin.run({"hash-object", "-t", "tree", conventions().null_device});
  try {
    origin.run({"diff", "--shortstat", "--no-renames", "--no-ext-diff", empty_tree, commit, "--"});
  } catch (const Error& error) {
    throw Error(
        fmt::format("this partial clone cannot download the files of {}; make its remote reachable, "
                    "or clone without --filter\n{}",
                    short_hash(commit), error.what()));
  }
}

/// The user's copy of a submodule: checked out, or kept by git after it was moved or removed.
std::optional<Git> submodule_origin(const Git& origin, const std::string& name, const std::string& path) {
  if (fs::exists(origin.folder() / path / ".git")) {
    return Git(origin.folder() / path);
  }
  const auto kept = origin.git_path("modules/" + name);
  return fs::exists(kept / "HEAD") ? std::optional(Git(kept)) : std::nullopt;
}

void check_out_submodules(const Git& origin, const Git& copy) {
  const auto listing =
      copy.ask({"config", "-z", "-f", ".gitmodules", "--get-regexp", R"(^submodule\..*\.path$)"});
  const std::string entries = listing.value_or("");
  for (const auto entry : split_fields(entries, '\0')) {
    const auto newline = entry.find('\n');
    if (newline == std::string_view::npos) {
      continue;
    }
    constexpr std::string_view prefix = "submodule.";
    constexpr std::string_view suffix = ".path";
    const std::string name(entry.substr(prefix.size(), newline - prefix.size() - suffix.size()));
    const std::string path(entry.substr(newline + 1));
    const auto link = copy.ask({"ls-tree", "HEAD", "--", path}).value_or("");
    const auto source = submodule_origin(origin, name, path);
    // One that the user never initialised is one that their build does without.
    if (!link.starts_with("160000 ") || !source) {
      continue;
    }
    const std::string commit(split_blanks(link)[2]);
    if (!source->commit(commit)) {
      throw UsageError(
          fmt::format("the old version needs commit {} of the submodule {}; run: git -C {} fetch "
                      "{} {}",
                      short_hash(commit), path, quote_word(source->folder().generic_string()),
                      source->remote().value_or("origin"), commit));
    }
    create_checkout(*source, commit, copy.folder() / path);
  }
}

/// An empty repository that reads the origin's objects, and has its tags.
void borrow_objects(const Git& origin, const std::string& commit, const fs::path& folder) {
  const Git copy(folder);
  const bool sha256 = commit.size() == 64;
  // Tags are written below as a plain file.
  copy.run({"-c", "init.defaultRefFormat=files", "init", "--quiet",
            "--template=", sha256 ? "--object-format=sha256" : "--object-format=sha1"});
  // Projects install their hooks while they are configured.
  fs::create_directories(folder / ".git/hooks");
  fs::create_directories(folder / ".git/info");
  write_atomically(folder / ".git/objects/info/alternates",
                   origin.git_path("objects").generic_string() + "\n");
  if (const auto boundary = read_bytes(origin.git_path("shallow"))) {
    write_atomically(folder / ".git/shallow", *boundary);
  }
  if (const auto tags = origin.run({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
      !tags.empty()) {
    write_atomically(folder / ".git/packed-refs", tags + "\n");
  }
  copy.run({"config", "lfs.storage", origin.git_path("objects").replace_filename("lfs").generic_string()});
  copy.run({"config", "lfs.skipDownloadErrors", "true"});
}

void create_checkout(const Git& origin, const std::string& commit, const fs::path& folder) {
  download_missing_files(origin, commit);
  fs::create_directories(folder);
  borrow_objects(origin, commit, folder);
  const Git copy(folder);
  copy.run({"checkout", "--quiet", "--detach", commit, "--"});
  // Git exits with 0 when it could not read a file's content.
  if (const auto missing = copy.run({"ls-files", "--deleted"}); !missing.empty()) {
    throw Error(fmt::format("commit {} has files that {} cannot supply, such as {}; check it with git fsck",
                            short_hash(commit), origin.folder().generic_string(),
                            missing.substr(0, missing.find('\n'))));
  }
  check_out_submodules(origin, copy);
}

/// What a checkout was made from. Initialising another submodule changes it.
std::string checkout_stamp(const Git& origin, const std::string& commit) {
  return fmt::format("{}\n{}\n{}\n", commit, origin.folder().generic_string(),
                     origin.ask({"config", "--get-regexp", R"(^submodule\..*\.url$)"}).value_or(""));
}

/// Naming the git folder keeps a damaged one from letting git find the user's, further up.
std::optional<std::string> ask_checkout(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "--git-dir=" + (folder / ".git").generic_string());
  return Git(folder).ask(arguments);
}

/// Absent if the checkout is damaged.
std::optional<std::string> modifications_of(const fs::path& folder) {
  return ask_checkout(folder, {"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=diff",
                               "--ignore-submodules=untracked", "HEAD", "--"});
}

fs::path accepted_file(const fs::path& folder) { return folder / ".git" / "tandem-modifications"; }

}  // namespace

bool check_out(const Git& origin, const std::string& commit, const fs::path& folder) {
  const auto stamp_file = folder / ".git" / "tandem-complete";
  const auto stamp = checkout_stamp(origin, commit);
  if (read_bytes(stamp_file) == stamp) {
    if (modifications_of(folder) == read_bytes(accepted_file(folder)).value_or("")) {
      return false;
    }
    fs::remove(accepted_file(folder));
    // The new times of the files that this puts back cause a rebuild.
    if (ask_checkout(folder, {"reset", "--quiet", "--hard"}) && modifications_of(folder) == "") {
      return true;
    }
  }
  fs::remove(stamp_file);
  remove_tree(folder);
  create_checkout(origin, commit, folder);
  write_atomically(stamp_file, stamp);
  return true;
}

void accept_modifications(const fs::path& folder) {
  write_atomically(accepted_file(folder), modifications_of(folder).value_or(""));
}

void imitate_repository(const Git& origin, const fs::path& folder) {
  const auto head = origin.commit("HEAD");
  const auto stamp_file = folder / ".git" / "tandem-complete";
  if (!head || read_bytes(stamp_file) == head) {
    return;
  }
  remove_tree(folder / ".git");
  borrow_objects(origin, *head, folder);
  write_atomically(folder / ".git/HEAD", *head + "\n");
  ask_checkout(folder, {"read-tree", "HEAD"});
  write_atomically(stamp_file, *head);
}

}  // namespace tandem
