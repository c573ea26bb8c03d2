#include "binary/change/change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <deque>
#include <functional>
#include <set>
#include <unordered_map>

#include "binary/change/fingerprints.hpp"
#include "binary/change/spread.hpp"
#include "binary/code.hpp"
#include "binary/executable.hpp"
#include "model/error.hpp"

namespace tandem {
namespace {

/// A name of C's may happen to be a type's code, such as "f" for float.
std::string readable(std::string_view symbol) {
  const std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

/// A file of the new side, and how far the change has spread in it.
struct NewFile {
  NewFile(const fs::path& file, const std::function<Scanner&(const Image&)>& scanner_for)
      : path(file), image(file), anatomy(image, scanner_for(image)), spread(anatomy) {}

  /// What a symbol of Image::shared names. A function that can be seen to be called does not count.
  const Piece* data_named(const Image::Symbol& symbol) const {
    const Address address = anatomy.address_of(symbol);
    const Piece* piece = address == 0 ? nullptr : anatomy.piece_at(address);
    return piece != nullptr && piece->kind == Piece::Kind::function && piece->address == address ? nullptr
                                                                                                 : piece;
  }

  fs::path path;
  Image image;
  Anatomy anatomy;
  Spread spread;
};

class ChangeFinder {
 public:
  /// These throw Error for what cannot be accounted for.
  void compare(const fs::path& old_path, const fs::path& new_path) {
    const Executable before = read_executable(old_path).value_or(Executable());
    const Executable after = read_executable(new_path).value_or(Executable());
    if (before.libraries != after.libraries || before.loader != after.loader) {
      throw Error(new_path.filename().generic_string() + " loads other libraries");
    }
    Summary old_file = summarise(old_path);
    NewFile& file = load(new_path);
    const std::vector<Fingerprint> prints = fingerprints_of(file.anatomy);
    for (std::size_t index = 0; index < prints.size(); ++index) {
      const Piece& piece = file.anatomy.pieces()[index];
      const auto known = old_file.contents.find(prints[index].key);
      const bool is_new = known == old_file.contents.end();
      if (piece.kind != Piece::Kind::import &&
          (is_new || piece.is_unreadable || known->second != prints[index].content)) {
        file.spread.mark(piece, is_new && piece.kind != Piece::Kind::literal);
      }
      old_file.lists -= piece.kind == Piece::Kind::list ? 1 : 0;
    }
    file.spread.carry();
    for (const Image::Symbol& symbol : file.image.shared) {
      old_file.offered.erase(symbol.address != 0 ? std::string(symbol.name) : "");
    }
    // A program's function stands in for any library's, the system's too.
    if (old_file.lists > 0 || (!after.loader.empty() && !old_file.offered.empty())) {
      throw Error(
          fmt::format("{} no longer has {}", new_path.filename().generic_string(),
                      old_file.lists > 0 ? "one of its sections" : readable(*old_file.offered.begin())));
    }
    withdrawn_.merge(old_file.offered);
  }

  /// Files that are the same on both sides may still use what has changed in the others.
  void spread_to(std::span<const fs::path> same) {
    if (collect_changed_names() || !withdrawn_.empty()) {
      std::ranges::for_each(same, [&](const fs::path& path) { load(path); });
    }
    for (bool grew = true; grew; grew = collect_changed_names()) {
      for (NewFile& file : files_) {
        mark_changed_names(file);
      }
    }
    for (const NewFile& file : files_) {
      require_users(file);
    }
  }

  std::vector<ChangedFunction> changed_functions() const {
    std::vector<ChangedFunction> changed;
    for (const NewFile& file : files_) {
      std::set<Address> offered;
      for (const Image::Symbol& symbol : file.image.shared) {
        offered.insert(symbol.address);
      }
      for (const Piece& piece : file.anatomy.pieces()) {
        const Spread::State& state = file.spread.state_of(piece);
        const bool is_dead = state.is_added && !state.is_used && !offered.contains(piece.address);
        if (piece.kind == Piece::Kind::function && state.is_changed && !is_dead) {
          // The cause of a function's cold part is the function.
          const std::string name = readable(piece.name);
          const std::string data = readable(state.cause);
          changed.push_back({file.path, name, piece.address, piece.size, data == name ? "" : data});
        }
      }
    }
    return changed;
  }

 private:
  /// What is kept of a file of the old side.
  struct Summary {
    std::unordered_map<std::uint64_t, std::uint64_t> contents;  ///< By key.
    std::set<std::string> offered;                              ///< Its functions, to other files.
    int lists = 0;
  };

  Scanner& scanner_for(const Image& image) {
    auto& scanner = image.is_x86 ? x86_ : aarch64_;
    if (!scanner) {
      scanner = image.is_x86 ? make_x86_scanner() : make_aarch64_scanner();
    }
    return *scanner;
  }

  NewFile& load(const fs::path& path) {
    return files_.emplace_back(path, [&](const Image& image) -> Scanner& { return scanner_for(image); });
  }

  Summary summarise(const fs::path& path) {
    Image image(path);
    const Anatomy anatomy(image, scanner_for(image));
    Summary summary;
    for (const Fingerprint& print : fingerprints_of(anatomy)) {
      summary.contents.emplace(print.key, print.content);
    }
    for (const Image::Symbol& symbol : image.shared) {
      if (symbol.is_function && symbol.address != 0) {
        summary.offered.emplace(symbol.name);
      }
    }
    summary.lists = static_cast<int>(std::ranges::count(anatomy.pieces(), Piece::Kind::list, &Piece::kind));
    return summary;
  }

  /// Returns whether there are any that were not known.
  bool collect_changed_names() {
    const std::size_t before = changed_names_.size();
    for (const NewFile& file : files_) {
      for (const Image::Symbol& symbol : file.image.shared) {
        if (const Piece* piece = file.data_named(symbol);
            piece != nullptr && file.spread.state_of(*piece).is_changed) {
          changed_names_.insert(symbol.name);
        }
      }
    }
    return changed_names_.size() > before;
  }

  void mark_changed_names(NewFile& file) const {
    for (const Image::Symbol& symbol : file.image.shared) {
      const Piece* piece = file.data_named(symbol);
      if (piece != nullptr &&
          (changed_names_.contains(symbol.name) || withdrawn_.contains(std::string(symbol.name)))) {
        file.spread.mark(*piece, false, symbol.name);
      }
    }
    file.spread.carry();
  }

  /// Changed data that no code refers to is read in a way that cannot be seen, or by the loader.
  void require_users(const NewFile& file) const {
    std::unordered_map<const Piece*, bool> is_taken;  // by another file, for those on offer
    for (const Image::Symbol& symbol : file.image.shared) {
      if (changed_names_.contains(symbol.name)) {
        is_taken[file.data_named(symbol)] |= std::ranges::any_of(files_, [&](const NewFile& other) {
          return &other != &file &&
                 std::ranges::count(other.image.shared, symbol.name, &Image::Symbol::name) > 0;
        });
      }
    }
    for (const Piece& piece : file.anatomy.pieces()) {
      const Spread::State& state = file.spread.state_of(piece);
      if (!state.is_changed || piece.kind == Piece::Kind::function) {
        continue;
      }
      const auto offer = is_taken.find(&piece);
      // What is on offer under a plain name may be meant for dlsym, or for a library of the system.
      const bool is_explained = offer == is_taken.end()
                                    ? state.is_used || state.is_added
                                    : offer->second || (state.is_used && piece.name.starts_with("_Z"));
      if (piece.kind == Piece::Kind::list || !is_explained) {
        throw Error(fmt::format("{} of {} has changed, and not all its uses can be seen",
                                piece.name.empty() ? "a constant" : readable(piece.name),
                                file.path.filename().generic_string()));
      }
    }
  }

  std::unique_ptr<Scanner> x86_;
  std::unique_ptr<Scanner> aarch64_;
  std::deque<NewFile> files_;
  std::set<std::string_view> changed_names_;  ///< Of data that files share.
  std::set<std::string> withdrawn_;           ///< Functions that a library no longer offers.
};

}  // namespace

Change find_change(std::span<const fs::path> old_files, std::span<const fs::path> new_files) {
  if (old_files.size() != new_files.size()) {
    return {.unaccounted = "the sides have different numbers of programs and libraries"};
  }
  ChangeFinder finder;
  Change change;
  try {
    std::vector<fs::path> same;
    for (std::size_t index = 0; index < new_files.size(); ++index) {
      if (same_code(old_files[index], new_files[index])) {
        same.push_back(new_files[index]);
      } else {
        finder.compare(old_files[index], new_files[index]);
      }
    }
    finder.spread_to(same);
  } catch (const Error& error) {
    change.unaccounted = error.what();
  }
  change.functions = finder.changed_functions();
  return change;
}

}  // namespace tandem
