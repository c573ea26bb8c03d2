#include "executor/transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "process/system.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

using Words = std::vector<std::string>;

Words client_words(const char* variable, const char* client) {
  Words words = split_words(environment_variable(variable).value_or(""));
  if (words.empty()) {
    words.emplace_back(client);
  }
  if (!find_program(words.front())) {
    throw DeviceError(
        fmt::format("cannot find {}; install it, or set {} to its command line", words.front(), variable));
  }
  return words;
}

void add_option(Words& words, const char* option, const std::string& value) {
  if (!value.empty()) {
    words.insert(words.end(), {option, value});
  }
}

Words ssh_words(const Endpoint& endpoint, const std::string& remote_line) {
  Words words = client_words("TANDEM_SSH", "ssh");
  // Nobody can answer a prompt. The first value of an option wins, so TANDEM_SSH can overrule these.
  words.insert(words.end(), {"-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none"});
  add_option(words, "-p", endpoint.port);
  words.push_back(endpoint.user.empty() ? endpoint.host : endpoint.user + "@" + endpoint.host);
  words.push_back(remote_line);
  return words;
}

Words adb_words(const DeviceUrl& url) {
  Words words = url.ssh ? split_words(environment_variable("TANDEM_ADB").value_or("adb"))
                        : client_words("TANDEM_ADB", "adb");
  if (url.adb_server) {
    add_option(words, "-H", url.adb_server->host);
    add_option(words, "-P", url.adb_server->port);
  }
  add_option(words, "-s", url.name);
  words.insert(words.end(), {"shell", "-T", "exec sh"});
  return url.ssh ? ssh_words(*url.ssh, join_words(words)) : words;
}

Words srun_words(const DeviceUrl& url, std::string_view purpose) {
  Words words = client_words("TANDEM_SRUN", "srun");
  words.insert(words.end(), {"--nodes=1", "--ntasks=1", fmt::format("--job-name=tandem:{}", purpose)});
  add_option(words, "--partition", url.name);
  words.emplace_back("sh");
  return words;
}

/// A sentence of ssh's or adb's, and what it means.
struct Symptom {
  std::string_view printed;
  std::string_view cause;
  std::string_view advice;
  bool transient = false;
};

constexpr std::string_view key_advice =
    "authorise your key there, and load it with ssh-add or name it in ~/.ssh/config or TANDEM_SSH";
constexpr std::string_view attach_advice = "attach it, and check that `adb devices` lists it";

constexpr std::array<Symptom, 14> symptoms{{
    {"Host key verification failed", "its host key is unknown or has changed",
     "connect once with ssh and check the fingerprint"},
    {"Permission denied (", "it refused the key", key_advice},
    {"Too many authentication failures", "it refused the key", key_advice},
    {"Could not resolve hostname", "there is no such host", "check the name"},
    {"device unauthorized", "it refused this machine's adb key", "allow USB debugging on its screen"},
    {"insufficient permissions", "adb may not open it", "check the udev rules"},
    {"more than one device", "several devices are attached", "put a serial from `adb devices` in the URL"},
    {"no devices/emulators found", "there is no such device", attach_advice, true},
    {"' not found", "there is no such device", attach_advice, true},
    {"device offline", "the device is offline", attach_advice, true},
    {"cannot connect to daemon", "the adb server does not answer", "start it with `adb -a start-server`",
     true},
    {"adb: not found", "that machine has no adb", "install it there, or set TANDEM_ADB to its path"},
    {"adb: command not found", "that machine has no adb", "install it there, or set TANDEM_ADB to its path"},
    // This one matches anything.
    {"", "it does not answer", "check that it is up and that the address is right", true},
}};

}  // namespace

Command transport_command(const DeviceUrl& url, std::string_view purpose) {
  if (url.scheme == DeviceUrl::Scheme::slurm) {
    return {.argv = srun_words(url, purpose)};
  }
  return {.argv = url.scheme == DeviceUrl::Scheme::ssh && url.ssh ? ssh_words(*url.ssh, "exec sh")
                                                                  : adb_words(url)};
}

std::string device_root_word(const DeviceUrl& url) {
  if (url.folder.starts_with("~/")) {
    return "\"$HOME\"/" + quote_word((fs::path(url.folder.substr(2)) / "tandem").generic_string());
  }
  if (!url.folder.empty()) {
    return quote_word((fs::path(url.folder) / "tandem").generic_string());
  }
  if (url.scheme == DeviceUrl::Scheme::ssh) {
    return R"("${XDG_CACHE_HOME:-$HOME/.cache}/tandem")";
  }
  // A cluster's home folders are on the network, which would be measured along with the program.
  return url.scheme == DeviceUrl::Scheme::slurm ? R"sh("${TMPDIR:-/tmp}/tandem-$(id -u)")sh"
                                                : "/data/local/tmp/tandem";
}

ConnectionError connecting_failed(const DeviceUrl& url, std::string_view printed) {
  if (url.scheme == DeviceUrl::Scheme::slurm) {
    return {fmt::format("Slurm did not start a job on {}{}; check the partition with sinfo", url.text,
                        as_aside(printed)),
            false};
  }
  const Symptom& symptom =
      *std::ranges::find_if(symptoms, [&](const Symptom& known) { return contains(printed, known.printed); });
  return {fmt::format("cannot connect to {}: {}{}; {}", url.text, symptom.cause, as_aside(printed),
                      symptom.advice),
          symptom.transient};
}

ConnectionError connection_lost(const DeviceUrl& url, std::string_view printed) {
  const std::string aside = as_aside(printed);
  if (url.scheme == DeviceUrl::Scheme::slurm) {
    // Another job could land on another node, whose times cannot be paired with this one's.
    return {
        fmt::format("the Slurm job on {} ended early{}; check its time limit and the node", url.text, aside),
        false};
  }
  if (url.scheme == DeviceUrl::Scheme::adb) {
    return {fmt::format("lost the connection to {}: the device vanished{}; check its cable and power",
                        url.text, aside),
            true};
  }
  return {fmt::format("lost the connection to {}{}; check the network and the device", url.text, aside),
          true};
}

std::string as_aside(std::string_view printed) {
  constexpr std::size_t most_bytes = 400;
  std::istringstream words{
      std::string(printed.substr(printed.size() - std::min(printed.size(), most_bytes)))};
  std::string line;
  for (std::string word; words >> word;) {
    line += (line.empty() ? "" : " ") + word;
  }
  return line.empty() ? "" : " (" + valid_utf8(line) + ")";
}

}  // namespace tandem
