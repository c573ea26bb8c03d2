#include "executor/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "executor/transport.hpp"
#include "process/signals.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Keeps a request within the argument limits and the memory of a small device.
constexpr std::size_t items_per_request = 200;

template <class Item>
std::vector<std::span<const Item>> in_batches(std::span<const Item> items) {
  std::vector<std::span<const Item>> batches;
  for (; !items.empty(); items = items.subspan(batches.back().size())) {
    batches.push_back(items.first(std::min(items.size(), items_per_request)));
  }
  return batches;
}

std::ifstream open_to_send(const fs::path& source) {
  std::ifstream in(source, std::ios::binary);
  if (!in) {
    throw Error(fmt::format("cannot read {}: {}; build it, or correct the path", source.generic_string(),
                            std::strerror(errno)));
  }
  return in;
}

}  // namespace

std::string content_name(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

StoredFile to_stored_file(const fs::path& source) {
  std::ifstream in = open_to_send(source);
  std::string pieces;
  std::string buffer(std::size_t{1} << 16, '\0');
  std::uintmax_t size = 0;
  while (in.read(buffer.data(), static_cast<std::streamsize>(buffer.size())).gcount() > 0) {
    pieces += content_name({buffer.data(), static_cast<std::size_t>(in.gcount())});
    size += static_cast<std::uintmax_t>(in.gcount());
    check_interrupt();
  }
  if (in.bad()) {
    throw Error(fmt::format("cannot read {}; name a plain file", source.generic_string()));
  }
  return {source, content_name(pieces), size};
}

DeviceSession::DeviceSession(const DeviceUrl& url, std::string_view purpose, const std::string& scratch_name)
    : Connection(url, purpose) {
  const Reply reply = require(fmt::format("open_session {} {}", device_root_word(url), scratch_name),
                              "set up Tandem's folder");
  root = reply.body("root");
  scratch = root / "runs" / scratch_name;
  machine = reply.value("machine");
  node = reply.value("node");
  slurm_job = reply.value("job");
  library_path = reply.body("libraries");
}

template <class Attempt>
void DeviceSession::making_room(std::string_view action, const Attempt& attempt) {
  Reply reply = attempt();
  if (reply.status != 0 && mentions_full_disk(reply.text)) {
    std::string script = "evict";
    for (const auto& name : kept_) {
      script += " " + name;
    }
    ask(script);
    reply = attempt();
  }
  if (reply.status != 0) {
    throw_device_fault(url(), action, reply.text);
  }
}

void DeviceSession::send(std::span<const StoredFile> files) {
  for (const auto& file : files) {
    keep(file.key);
  }
  for (const auto batch : in_batches(files)) {
    std::string script = "survey";
    for (const auto& file : batch) {
      script += " " + file.key;
    }
    // A device that loses power can be left with a file's name and only part of its content.
    const std::string listing = require(script, "look through Tandem's files").text;
    const auto lines = split_fields(listing, '\n');
    std::set<std::string> whole(lines.begin(), lines.end());
    for (const auto& file : batch) {
      if (whole.insert(fmt::format("{} {}", file.size, file.key)).second) {
        making_room("store " + file.source.filename().generic_string(), [&] {
          std::ifstream content = open_to_send(file.source);
          return upload(content, file.size, file.key);
        });
      }
    }
  }
}

void DeviceSession::write_with(std::span<const std::string> commands, std::string_view action) {
  for (const auto batch : in_batches(commands)) {
    std::string script = "true";
    for (const auto& command : batch) {
      script += " &&\n" + command;
    }
    making_room(action, [&] { return ask(script); });
  }
}

}  // namespace tandem
