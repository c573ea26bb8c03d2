#include "variant/relinker.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>
#include <random>

#include "binary/code.hpp"
#include "process/run.hpp"
#include "text/strings.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"
#include "variant/targets.hpp"

namespace tandem {
namespace {

/// Padding comes in multiples of a function's usual alignment, up to a page.
constexpr int padding_unit = 16;
constexpr int padding_sizes = 256;

/// More inputs than this share the paddings between them.
constexpr std::size_t most_paddings = 32;

constexpr Seconds longest_link{20};
constexpr std::uintmax_t largest_cached = std::uintmax_t{16} << 20;

/// The sections are marked to be retained, since a linker may collect what nothing refers to.
std::string padding_source(int bytes) {
  std::string text;
  for (const char* section :
       {".text.tandem_padding,\"axR\",%progbits", ".rodata.tandem_padding,\"aR\",%progbits",
        ".data.tandem_padding,\"awR\",%progbits", ".bss.tandem_padding,\"awR\",%nobits"}) {
    text += fmt::format(".section {}\n.balign {}\n.zero {}\n", section, padding_unit, bytes);
  }
  return text + ".section .note.GNU-stack,\"\",%progbits\n";
}

void run_step(const Command& command, const std::string& what) {
  const ToolOutput output = run_tool(command, longest_link);
  if (output.ending == Ending::timed_out) {
    throw Error(fmt::format("{} takes over {:g} s", what, longest_link.count()));
  }
  if (!output.succeeded()) {
    throw Error(fmt::format("{} failed: {}", what, excerpt(trimmed(output.err))));
  }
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
    if (target.empty() || file.extension() == ".a") {
      continue;
    }
    Product& product = products_.emplace_back(Product{file, LinkCommand(project_, build_, target, file)});
    if (build_.recipe.is_commit() && fs::file_size(file) <= largest_cached) {
      const fs::path folder = build_.build_dir / "tandem" / "layouts" / digest(file.string());
      product.cache = folder / digest(stamp_of(file));
      if (fs::exists(product.cache)) {
        continue;
      }
      fs::remove_all(folder);
    }
    const fs::path plain = scratch_->path() / file.filename();
    run_step(product.link.with(plain, {}), "linking " + target);
    if (!same_code(plain, file)) {
      throw Error(fmt::format(
          "linking {} again does not give the same program, as when a later step changes it", target));
    }
  }
}

fs::path Relinker::padding(const Product& product, int units) {
  const fs::path folder = project_.tandem_dir() / "paddings" / digest(product.link.driver());
  fs::path object = folder / fmt::format("{}.o", units);
  if (!fs::exists(object)) {
    const fs::path source = scratch_->path() / "padding.s";
    const fs::path fresh = scratch_->path() / "padding.o";
    write_atomically(source, padding_source(units * padding_unit));
    run_step({{product.link.driver(), "-c", source, "-o", fresh}}, "assembling the padding");
    write_atomically(object, read_bytes(fresh).value_or(""));
  }
  return object;
}

void Relinker::link(const Product& product, int layout, const fs::path& output) {
  const fs::path cached = product.cache / std::to_string(layout);
  if (!product.cache.empty() && fs::exists(cached)) {
    fs::copy_file(cached, output);
    fs::permissions(output, fs::status(product.file).permissions());
    return;
  }
  // No size comes twice, because a linker may skip a file that it has already read.
  std::vector<int> sizes(padding_sizes);
  std::iota(sizes.begin(), sizes.end(), 1);
  std::seed_seq seed{layout, static_cast<int>(&product - products_.data())};
  std::mt19937 random(seed);
  std::ranges::shuffle(sizes, random);
  std::vector<fs::path> paddings(product.link.input_count());
  for (std::size_t place = 0; place < std::min(paddings.size(), most_paddings); ++place) {
    paddings[place] = padding(product, sizes[place]);
  }
  std::shuffle(paddings.begin() + 1, paddings.end(), random);
  run_step(product.link.with(output, paddings), "linking " + product.file.filename().string());
  if (layout == 1 && same_code(output, product.file)) {
    throw Error("its linker drops the padding");
  }
  if (!product.cache.empty()) {
    write_atomically(cached, read_bytes(output).value_or(""));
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
    }
    const fs::path root = scratch_->path() / fmt::format("{:04}", layout);
    const auto copy_of = [&](const fs::path& file) { return root / file.lexically_normal().relative_path(); };
    Command command = side_.command;
    for (const Product& product : products_) {
      fs::create_directories(copy_of(product.file).parent_path());
      link(product, layout, copy_of(product.file));
      const auto to_copy = [&](const std::string&) { return copy_of(product.file).string(); };
      for (std::string& word : command.argv) {
        word = redirect_mentions(word, product.file, to_copy);
      }
      for (auto& [name, value] : command.environment) {
        value = value ? std::optional(redirect_mentions(*value, product.file, to_copy)) : value;
      }
      if (const auto path = command.environment.find("LD_LIBRARY_PATH");
          path != command.environment.end() && contains(product.file.filename().string(), ".so")) {
        path->second = copy_of(product.file).parent_path().string() + ":" + path->second.value_or("");
      }
    }
    for (const Product& product : products_) {
      surround(root, product.file.lexically_normal());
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
