#include "process/unix/wire.hpp"

#include <sys/socket.h>

#include <cstring>
#include <type_traits>

#include "process/files.hpp"

namespace tandem {
namespace {

/// Packs or unpacks, so that one list of fields serves both directions.
class Wire {
 public:
  explicit Wire(bool reading) : reading_(reading) {}

  std::string bytes;

  template <class... Fields>
  void fields(Fields&... all) {
    (field(all), ...);
  }

 private:
  void raw(void* data, std::size_t size) {
    if (reading_) {
      std::memcpy(data, bytes.data() + position_, size);
      position_ += size;
    } else {
      bytes.append(static_cast<const char*>(data), size);
    }
  }

  template <class Container>
  void resize(Container& container) {
    std::size_t size = container.size();
    field(size);
    container.resize(size);
  }

  template <class Plain>
  void field(Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    raw(&value, sizeof value);
  }

  template <class Item>
  void field(std::vector<Item>& items) {
    resize(items);
    for (auto& item : items) {
      field(item);
    }
  }

  void field(std::string& text) {
    resize(text);
    raw(text.data(), text.size());
  }

  void field(fs::path& path) {
    std::string text = path;
    field(text);
    path = text;
  }

  void field(std::pair<std::string, std::optional<std::string>>& variable) {
    bool set = variable.second.has_value();
    std::string value = variable.second.value_or("");
    fields(variable.first, set, value);
    variable.second = set ? std::optional(value) : std::nullopt;
  }

  void field(Environment& environment) {
    std::vector<std::pair<std::string, std::optional<std::string>>> all(environment.begin(),
                                                                        environment.end());
    field(all);
    environment.insert(all.begin(), all.end());
  }

  void field(Launch& l) {
    fields(l.command.argv, l.command.environment, l.command.directory, l.timeout, l.core, l.log, l.error_log,
           l.counters, l.exact_memory, l.guarded, l.allows_threads, l.filler, l.longest_silence, l.inherited,
           l.input, l.good_statuses);
  }
  void field(CounterReading& r) { fields(r.metric, r.value, r.scaled); }
  void field(Usage& u) {
    fields(u.wall, u.cpu, u.main_thread_cpu, u.run_queue, u.max_rss_bytes, u.page_faults,
           u.voluntary_switches, u.involuntary_switches, u.counters);
  }
  void field(Output& o) { fields(o.ending, o.code, o.tail, o.usage, o.good_code); }
  void field(SpawnerOrder& o) { fields(o.launches, o.purpose); }
  void field(SpawnerReply& r) { fields(r.outputs, r.error); }

  bool reading_;
  std::size_t position_ = 0;
};

bool receive_exactly(int socket, void* data, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const auto count = ::recv(socket, static_cast<char*>(data) + done, size - done, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return false;
    }
    done += count < 0 ? 0 : static_cast<std::size_t>(count);
  }
  return true;
}

template <class Message>
bool send_packed(int socket, Message& message) {
  Wire wire(false);
  std::size_t size = 0;
  wire.fields(size, message);
  size = wire.bytes.size() - sizeof size;
  std::memcpy(wire.bytes.data(), &size, sizeof size);
  return write_all(socket, wire.bytes);
}

template <class Message>
bool receive_packed(int socket, Message& message) {
  Wire wire(true);
  std::size_t size = 0;
  if (!receive_exactly(socket, &size, sizeof size)) {
    return false;
  }
  wire.bytes.resize(size);
  if (!receive_exactly(socket, wire.bytes.data(), size)) {
    return false;
  }
  message = {};
  wire.fields(message);
  return true;
}

}  // namespace

bool send_message(int socket, SpawnerOrder order) { return send_packed(socket, order); }
bool send_message(int socket, SpawnerReply reply) { return send_packed(socket, reply); }
bool receive_message(int socket, SpawnerOrder& order) { return receive_packed(socket, order); }
bool receive_message(int socket, SpawnerReply& reply) { return receive_packed(socket, reply); }

}  // namespace tandem
