#include "variant/relinker.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "binary/code.hpp"
#include "binary/needs.hpp"
#include "model/host.hpp"
#include "process/cores.hpp"
#include "process/run.hpp"
#include "text/strings.hpp"
#include "variant/libraries.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"
#include "variant/targets.hpp"

namespace tandem {
namespace {

/// A padding is up to a page of whole cache lines, and then puts what follows at one of the places in a line
/// where functions usually start.
constexpr int line_bytes = 64;
constexpr int most_lines = 64;
constexpr int places_in_line = 4;

/// More inputs than this share the paddings between them.
constexpr std::size_t most_paddings = 32;

constexpr Seconds longest_link{20};

/// Links this quick need little memory, and one too many is no loss, so two layouts are linked at once.
constexpr Seconds quick_link{2};
constexpr std::uintmax_t largest_cached = std::uintmax_t{16} << 20;

std::string padding_name(int number) { return fmt::format("tandem_padding_{}", number); }

/// Linkers gather cold code, `main` and hot code ahead of the rest, so each kind has its own padding. They
/// may also collect what nothing refers to, so the last section holds the padding's name and points to the
/// others.
std::string padding_source(int number) {
  std::seed_seq seed{number};
  std::mt19937 random(seed);
  std::uniform_int_distribution<int> lines(1, most_lines);
  const auto size = [&] {
    return lines(random) * line_bytes + number % places_in_line * line_bytes / places_in_line;
  };
  std::string text;
  std::string pointers;
  int label = 0;
  for (const char* section :
       {".text.unlikely.tandem_padding,\"ax\",%progbits", ".text.startup.tandem_padding,\"ax\",%progbits",
        ".text.hot.tandem_padding,\"ax\",%progbits", ".text.tandem_padding,\"ax\",%progbits",
        ".rodata.tandem_padding,\"a\",%progbits", ".bss.tandem_padding,\"aw\",%nobits"}) {
    text += fmt::format(".section {}\n.balign {}\n.L{}:\n.zero {}\n", section, line_bytes, ++label, size());
    pointers += fmt::format(".dc.a .L{}\n", label);
  }
  return text + fmt::format(
                    ".section .data.tandem_padding,\"aw\",%progbits\n.balign {0}\n.globl {1}\n.hidden {1}\n"
                    "{1}:\n{2}.org {3}\n.section .note.GNU-stack,\"\",%progbits\n",
                    line_bytes, padding_name(number), pointers, size());
}

/// Runs the commands at the same time, and returns how long that took.
Seconds run_step(const std::vector<Command>& commands, const std::string& what) {
  Seconds time{};
  for (const ToolOutput& output : run_tools_together(commands, longest_link)) {
    if (output.ending == Ending::timed_out) {
      throw Error(fmt::format("{} takes over {:g} s", what, longest_link.count()));
    }
    if (!output.succeeded()) {
      throw Error(fmt::format("{} failed: {}", what, excerpt(trimmed(output.err))));
    }
    time = std::max(time, output.usage.wall);
  }
  return time;
}

}  // namespace

bool differ_only_in_sources(const Build& first, const Build& second) {
  const auto settings = [](const Build& build) {
    const Recipe& recipe = build.recipe;
    return std::tie(recipe.build_type, recipe.c_compiler, recipe.cxx_compiler, recipe.flags,
                    recipe.link_flags, recipe.cache, recipe.includes);
  };
  const auto has_other_sources = [](const Recipe& recipe) {
    return recipe.is_commit() || !recipe.source_dir.empty() || !recipe.prebuilt_dir.empty();
  };
  return settings(first) == settings(second) && first.recipe.includes.empty() &&
         (has_other_sources(first.recipe) || has_other_sources(second.recipe));
}

/// Linking each without padding proves that the command is the whole of how the file is made.
void Relinker::find_products() {
  const auto targets = Targets::read(build_.build_dir, build_.info.build_type);
  if (!build_.recipe.prebuilt_dir.empty() || !targets) {
    throw Error(fmt::format("{} is prebuilt, and so cannot be linked again", build_.info.name));
  }
  for (const fs::path& file : side_.artifacts) {
    const std::string target = targets->maker_of(file.lexically_normal());
    if (target.empty() || is_static_library(file)) {
      continue;
    }
    Product& product = products_.emplace_back(Product{file, LinkCommand(project_, build_, target, file)});
    if (build_.recipe.is_commit() && fs::file_size(file) <= largest_cached) {
      const fs::path folder = build_.build_dir / "tandem" / "layouts" / digest(file.generic_string());
      product.cache = folder / digest(stamp_of(file) + padding_source(0));
      if (fs::exists(product.cache)) {
        continue;
      }
      fs::remove_all(folder);
    }
    const fs::path plain = scratch_->path() / file.filename();
    slowest_link_ = std::max(slowest_link_, run_step({product.link.with(plain, {})}, "linking " + target));
    if (!same_code(plain, file)) {
      throw Error(fmt::format(
          "linking {} again does not give the same program, as when a later step changes it", target));
    }
  }
}

/// Such a file would be loaded as it was built, in every layout.
void Relinker::refuse_fixed_paths() const {
  for (const Product& user : std::span(products_).first(products_.size() > 1 ? products_.size() : 0)) {
    const std::string bytes = read_bytes(user.file).value_or("");
    for (const Product& used : products_) {
      if (&used != &products_.front() && contains(bytes, used.file.generic_string())) {
        throw Error(fmt::format("{} has the full path of {} compiled in, and would not use a copy",
                                user.file.filename().generic_string(),
                                used.file.filename().generic_string()));
      }
    }
  }
}

fs::path Relinker::padding(const Product& product, int number) {
  const fs::path folder =
      project_.tandem_dir() / "paddings" / digest(product.link.driver() + padding_source(0));
  fs::path object = folder / (padding_name(number) + ".o");
  if (!fs::exists(object)) {
    const fs::path source = scratch_->path() / "padding.s";
    const fs::path fresh = scratch_->path() / "padding.o";
    write_atomically(source, padding_source(number));
    run_step({Command{{product.link.driver(), "-c", source.generic_string(), "-o", fresh.generic_string()}}},
             "assembling the padding");
    write_atomically(object, read_bytes(fresh).value_or(""));
  }
  return object;
}

/// One for each input of the link; some may be empty.
std::vector<fs::path> Relinker::paddings_for(const Product& product, int layout) {
  const auto generator = [&](int first, int second) {
    std::seed_seq seed{first, second, static_cast<int>(&product - products_.data())};
    return std::mt19937(seed);
  };
  std::mt19937 random = generator(layout, 0);
  std::vector<int> padded(product.link.input_count());
  std::iota(padded.begin(), padded.end(), 0);
  std::shuffle(padded.begin() + 1, padded.end(), random);
  // No padding comes twice, because a linker may skip a file that it has already read.
  std::vector<int> kinds(most_lines);
  std::iota(kinds.begin(), kinds.end(), 0);
  std::ranges::shuffle(kinds, random);
  // Four layouts in a row put an input at all four places, so a few cannot agree on a lucky one by chance.
  constexpr std::array turns{0, 2, 1, 3};
  const int group = (layout - 1) / places_in_line;
  const int turn = (layout - 1) % places_in_line;
  std::vector<fs::path> paddings(padded.size());
  for (std::size_t index = 0; index < std::min(padded.size(), most_paddings); ++index) {
    const int start = static_cast<int>(generator(group, padded[index] + 1)() % places_in_line);
    const int place = start ^ turns.at(static_cast<std::size_t>(turn));
    paddings[static_cast<std::size_t>(padded[index])] =
        padding(product, kinds[index] * places_in_line + place);
  }
  return paddings;
}

fs::path Relinker::root_of(int layout) const { return scratch_->path() / fmt::format("{:04}", layout); }

fs::path Relinker::copy_of(const Product& product, int layout) const {
  return root_of(layout) / product.file.lexically_normal().relative_path();
}

/// Puts the product's copy into that layout's folder, unless it is there.
void Relinker::link(const Product& product, int layout) {
  const auto copy_in = [&](int one) { return copy_of(product, one); };
  const auto cached = [&](int one) { return product.cache / std::to_string(one); };
  if (fs::exists(copy_in(layout))) {
    return;
  }
  fs::create_directories(copy_in(layout).parent_path());
  if (!product.cache.empty() && fs::exists(cached(layout))) {
    fs::copy_file(cached(layout), copy_in(layout));
    fs::permissions(copy_in(layout), fs::status(product.file).permissions());
    return;
  }
  std::vector<int> layouts{layout};
  if (slowest_link_ > Seconds(0) && slowest_link_ < quick_link && allowed_cores().size() > 1 &&
      !fs::exists(copy_in(layout + 1))) {
    layouts.push_back(layout + 1);
  }
  std::vector<Command> links;
  for (const int one : layouts) {
    fs::create_directories(copy_in(one).parent_path());
    links.push_back(product.link.with(copy_in(one), paddings_for(product, one)));
  }
  slowest_link_ =
      std::max(slowest_link_, run_step(links, "linking " + product.file.filename().generic_string()));
  if (layout == 1 && same_code(copy_in(layout), product.file)) {
    throw Error("its linker drops the padding");
  }
  for (const int one : product.cache.empty() ? std::vector<int>() : layouts) {
    write_atomically(cached(one), read_bytes(copy_in(one)).value_or(""));
  }
}

/// A program may look for libraries and data beside itself or further up, so its copy gets links to those.
void Relinker::surround(const fs::path& root, const fs::path& file) const {
  const fs::path store = Store(project_).root();
  const auto is_projects = [&](const fs::path& folder) {
    return is_inside(folder, build_.user_root) || is_inside(folder, project_.build_dir) ||
           is_inside(folder, store);
  };
  bool was_projects = true;
  for (fs::path folder = file.parent_path(); was_projects && folder != store && folder.has_relative_path();
       folder = folder.parent_path()) {
    std::error_code exists;
    for (const auto& entry : fs::directory_iterator(folder, exists)) {
      // A link such as libz.so.1 must lead to the library's copy.
      const fs::path target = entry.is_symlink() ? fs::read_symlink(entry) : entry.path();
      fs::create_symlink(target.has_parent_path() ? entry.path() : target,
                         root / entry.path().relative_path(), exists);
    }
    was_projects = is_projects(folder);
  }
}

const Command& Relinker::command(int layout) {
  if (const auto known = commands_.find(layout); known != commands_.end()) {
    return known->second;
  }
  try {
    if (!obstacle_.empty()) {
      throw Error(obstacle_);
    }
    if (!scratch_) {
      scratch_.emplace();
      find_products();
      refuse_fixed_paths();
    }
    Command command = side_.command;
    for (const Product& product : products_) {
      link(product, layout);
      const auto to_copy = [&](const std::string&) { return copy_of(product, layout).generic_string(); };
      for (std::string& word : command.argv) {
        word = redirect_mentions(word, product.file, to_copy);
      }
      for (auto& [name, value] : command.environment) {
        value = value ? std::optional(redirect_mentions(*value, product.file, to_copy)) : value;
      }
      if (!library_stem(product.file).empty() && command.environment.contains(conventions().library_path)) {
        put_first_on_library_path(copy_of(product, layout).parent_path(), command.environment);
      }
    }
    for (const Product& product : products_) {
      surround(root_of(layout), product.file.lexically_normal());
    }
    return commands_[layout] = std::move(command);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error& error) {
    obstacle_ = error.what();
    throw Error(obstacle_);
  }
}

}  // namespace tandem
