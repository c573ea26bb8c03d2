#include "executor/connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <istream>
#include <random>

#include "executor/transport.hpp"
#include "process/system.hpp"
#include "text/numbers.hpp"
#include "text/quantities.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::string_view session_script =
#include "executor/assets/session.sh.inc"
    ;

/// How much longer than a running program a request without signs of life may stay silent.
constexpr int quiet_work_factor = 10;

/// For the device to end its programs and remove its scratch folder.
constexpr Seconds farewell_time{10};

Seconds device_patience() {
  const auto given = environment_variable("TANDEM_DEVICE_TIMEOUT");
  return given ? parse_seconds(*given, "TANDEM_DEVICE_TIMEOUT") : Seconds(30);
}

/// The braces make a request that a dying link cut short a syntax error instead of a shorter command.
std::string as_request(std::string_view script, std::string_view then = ";") {
  return fmt::format("{{ {}\n}} 2>&1{} section status $?\n", script, then);
}

Reply split_reply(std::string_view text, std::string_view marker) {
  Reply reply;
  std::size_t at = text.find(marker);
  reply.text = text.substr(0, at);
  while (at != std::string_view::npos) {
    const std::size_t start = at + marker.size();
    const std::size_t line_end = std::min(text.find('\n', start), text.size() - 1);
    const std::string_view heading = text.substr(start, line_end - start);
    const std::string_view name = heading.substr(0, heading.find(' '));
    at = text.find(marker, line_end + 1);
    reply.sections.push_back({std::string(name),
                              std::string(heading.substr(std::min(heading.size(), name.size() + 1))),
                              std::string(text.substr(line_end + 1, at - line_end - 1))});
  }
  reply.status = reply.value("status") == "0" ? 0 : 1;
  return reply;
}

}  // namespace

const Reply::Section* Reply::find(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

std::string Reply::value(std::string_view name) const {
  const Section* section = find(name);
  return section == nullptr ? "" : section->value;
}

std::string_view Reply::body(std::string_view name) const {
  const Section* section = find(name);
  return section == nullptr ? std::string_view() : section->body;
}

std::optional<std::int64_t> Reply::count(std::string_view name) const {
  return parse_count(trimmed(value(name)));
}

Connection::Connection(DeviceUrl url, std::string_view purpose)
    : url_(std::move(url)),
      patience_(device_patience()),
      token_(random_name()),
      channel_(transport_command(url_, purpose)) {
  greet();
}

// Whatever a login script prints comes before the greeting, and is dropped with it.
void Connection::greet() {
  const std::string greeting = fmt::format("{} hello\n", token_);
  const std::string request = fmt::format("t_token={}; echo \"$t_token\" hello\n", token_);
  const bool queues = url_.scheme == DeviceUrl::Scheme::slurm;
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  bool said_queued = false;
  for (std::string_view outgoing = request; !contains(received_, greeting);) {
    if (channel_.exchange(outgoing, received_, Seconds(0.5)) == Channel::State::closed) {
      channel_.close(Seconds(2));
      throw connecting_failed(url_, received_ + channel_.errors());
    }
    if (!queues && std::chrono::steady_clock::now() > deadline) {
      throw connecting_failed(url_,
                              fmt::format("{} no shell after {} s", channel_.errors(), patience_.count()));
    }
    if (queues && !said_queued && contains(channel_.errors(), "queued")) {
      said_queued = true;
      fmt::print(stderr, "tandem: waiting for {}{}\n", url_.text, as_aside(channel_.errors()));
    }
  }
  received_.clear();
  converse(as_request(session_script), "status", patience_);
}

Reply Connection::ask(std::string_view script) {
  return converse(as_request(script), "status", patience_ * quiet_work_factor);
}

Reply Connection::watch(std::string_view script) {
  return converse(as_request(script, " ||"), "status", patience_);
}

Reply Connection::require(std::string_view script, std::string_view action) {
  Reply reply = ask(script);
  if (reply.status != 0) {
    throw_device_fault(url_, action, reply.text + std::string(reply.body("complaint")));
  }
  return reply;
}

// The shell reads ahead, so the bytes may follow only when it has stopped reading commands.
Reply Connection::upload(std::istream& content, std::uintmax_t size, const std::string& key) {
  converse(as_request(fmt::format("receive {} {}", size, key)), "ready", patience_);
  try {
    std::string buffer(std::size_t{1} << 18, '\0');
    for (std::uintmax_t left = size; left > 0;) {
      const auto count = static_cast<std::size_t>(std::min<std::uintmax_t>(left, buffer.size()));
      if (!content.read(buffer.data(), static_cast<std::streamsize>(count))) {
        throw Error("a file changed while it was being sent; let the build finish, then run again");
      }
      for (std::string_view outgoing(buffer.data(), count); !outgoing.empty();) {
        transfer(outgoing, patience_ * quiet_work_factor);
      }
      left -= count;
    }
  } catch (...) {
    close();
    throw;
  }
  return converse("", "status", patience_ * quiet_work_factor);
}

Reply Connection::converse(std::string_view outgoing, std::string_view last_section, Seconds patience) try {
  const std::string marker = fmt::format("\n{} ", token_);
  const std::string last = marker + std::string(last_section);
  for (std::size_t searched = 0;; transfer(outgoing, patience)) {
    const std::size_t at = received_.find(last, searched);
    const std::size_t end = at == std::string::npos ? at : received_.find('\n', at + 1);
    if (end != std::string::npos) {
      Reply reply = split_reply(std::string_view(received_).substr(0, end + 1), marker);
      received_.erase(0, end + 1);
      return reply;
    }
    searched = std::min(at, received_.size() - std::min(received_.size(), last.size()));
    if (received_.size() > max_reply_bytes) {
      throw DeviceError(fmt::format("{} sent more than {} GiB at once; make the benchmark write less",
                                    url_.text, max_reply_bytes >> 30));
    }
  }
} catch (...) {
  close();
  throw;
}

void Connection::transfer(std::string_view& outgoing, Seconds patience) {
  const Channel::State state = channel_.exchange(outgoing, received_, patience);
  if (state == Channel::State::silent) {
    channel_.close(Seconds(0));
    throw connection_lost(url_, fmt::format("nothing arrived for {} s", patience.count()));
  }
  if (state == Channel::State::closed) {
    close();
    throw connection_lost(url_, channel_.errors());
  }
}

// The end of its input is what tells the device to stop.
void Connection::close() noexcept {
  open_ = false;
  channel_.close(farewell_time);
}

bool mentions_full_disk(std::string_view printed) {
  return contains(printed, "No space left on device") || contains(lower_case(printed), "quota exceeded");
}

void throw_device_fault(const DeviceUrl& url, std::string_view action, std::string_view printed) {
  if (mentions_full_disk(printed)) {
    throw DeviceError(
        fmt::format("cannot {} on {}: its disk is full{}; free some space, or name another folder "
                    "in the URL",
                    action, url.text, as_aside(printed)));
  }
  throw DeviceError(fmt::format("cannot {} on {}{}; check the device, or name another folder in the URL",
                                action, url.text, as_aside(printed)));
}

std::string random_name() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

}  // namespace tandem
