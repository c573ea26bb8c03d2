#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "binary/executable.hpp"
#include "binary/needs.hpp"
#include "executor/starter.hpp"
#include "executor/transport.hpp"
#include "process/counters.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

constexpr std::string_view helper_source =
#include "executor/assets/helper.c.inc"
    ;

class HelperStarter : public Starter {
 public:
  explicit HelperStarter(fs::path helper) : helper_(std::move(helper)) {}

  std::string script(const RunRequest& request) const override {
    const Launch& launch = request.launch;
    std::string line = quote_word(helper_.generic_string()) + R"( "$t_token" "$t_scratch")";
    const auto add = [&](char option, const std::string& value) {
      line += fmt::format(" -{} {}", option, quote_word(value));
    };
    add('b', std::to_string(max_log_bytes));
    add('k', std::to_string(launch.log.empty() && launch.error_log.empty() ? device_tail_bytes : 0));
    add('s', launch.error_log.empty() ? "0" : "1");
    if (launch.timeout) {
      add('t', fmt::format("{:.0f}", std::ceil(std::min(launch.timeout->count(), 1e9) * 1000)));
    }
    if (!launch.input.empty()) {
      add('i', launch.input.generic_string());
    }
    if (launch.core) {
      add('c', std::to_string(*launch.core));
    }
    if (!launch.command.directory.empty()) {
      add('d', launch.command.directory.generic_string());
    }
    for (const auto& [name, value] : launch.command.environment) {
      add(value ? 'e' : 'u', value ? name + "=" + *value : name);
    }
    for (const auto& metric : launch.counters) {
      if (const auto code = counter_code(metric)) {
        add('p', fmt::format("{} {} {} {:d}", metric, code->type, code->config, !code->needs_kernel));
      }
    }
    for (const auto& file : request.remove_first) {
      add('r', file.generic_string());
    }
    for (const auto& file : request.send_after) {
      add('f', file.generic_string());
    }
    return line + " -- " + join_words(launch.command.argv);
  }

  Usage usage(const Reply& reply) const override {
    Usage usage;
    const auto duration = [&](std::string_view name) -> std::optional<Seconds> {
      const auto nanoseconds = reply.count(name);
      return nanoseconds ? std::optional(std::chrono::nanoseconds(*nanoseconds)) : std::nullopt;
    };
    usage.wall = duration("wall").value_or(Seconds(0));
    usage.cpu = duration("cpu");
    usage.main_thread_cpu = duration("main_thread_cpu");
    usage.run_queue = duration("run_queue");
    usage.max_rss_bytes = reply.count("max_rss");
    usage.page_faults = reply.count("page_faults");
    usage.voluntary_switches = reply.count("voluntary_switches");
    usage.involuntary_switches = reply.count("involuntary_switches");
    for (const auto& section : reply.sections) {
      std::string metric;
      RawCount raw;
      if (section.name == "counter" &&
          std::istringstream(section.value) >> metric >> raw.value >> raw.enabled_ns >> raw.running_ns) {
        if (const auto reading = combine_counts(metric, {&raw, 1})) {
          usage.counters.push_back(*reading);
        }
      }
    }
    return usage;
  }

 private:
  fs::path helper_;
};

/// Gets a working helper into a device's store.
class HelperInstaller {
 public:
  explicit HelperInstaller(DeviceSession& session)
      : session_(session), key_("helper-" + content_name(std::string(helper_source) + session.machine)) {
    session_.keep(key_);
  }

  fs::path path() const { return session_.root / "files" / key_; }

  bool is_installed() {
    return session_.ask(fmt::format("[ -s {0} ] && {0} && touch {0}", quote_word(path().generic_string())))
               .status == 0;
  }

  /// A static helper runs whatever the device's C library is, and starts sooner.
  bool build_here(const std::vector<std::string>& compiler) {
    if (compiler.empty() || !find_program(compiler.front())) {
      return false;
    }
    const fs::path built = folder_.path() / "helper";
    for (const char* linking : {"-static", "-pie"}) {
      Command command{.argv = compiler};
      command.argv.insert(command.argv.end(), {"-O2", "-w", "-s", "-fPIE", linking, "-o",
                                               built.generic_string(), "-x", "c", source().generic_string()});
      const ToolOutput output = run_tool(command, Seconds(120));
      complaint = output.err;
      const auto needs = output.succeeded() ? read_executable(built) : std::nullopt;
      if (needs && !can_run(session_.machine, needs->architecture)) {
        complaint = "it builds for " + needs->architecture;
        return false;
      }
      if (needs && adopt(to_stored_file(built), "cp sent helper")) {
        return true;
      }
    }
    return false;
  }

  bool build_there() {
    return session_.ask("command -v cc").status == 0 &&
           adopt(to_stored_file(source()), "cc -O2 -w -o helper -x c sent");
  }

  std::string complaint = "no such program";  ///< About the last attempt.

 private:
  fs::path source() {
    write_atomically(folder_.path() / "helper.c", helper_source);
    return folder_.path() / "helper.c";
  }

  /// Sends a file, which the command `make` turns from "sent" into "helper".
  bool adopt(const StoredFile& file, std::string_view make) {
    session_.send({&file, 1});
    const Reply reply = session_.ask(fmt::format("adopt_helper {} {} {}", file.key, key_, make));
    complaint = reply.text;
    if (mentions_full_disk(complaint)) {
      throw_device_fault(session_.url(), "store Tandem's helper", complaint);
    }
    return reply.status == 0;
  }

  DeviceSession& session_;
  std::string key_;
  TemporaryDirectory folder_;
};

std::vector<std::string> usual_compilers(const std::string& machine) {
  if (machine == describe_machine().at("architecture")) {
    return {"cc", "c++", "clang"};
  }
  return {machine.starts_with("armv7") ? "arm-linux-gnueabihf-gcc" : machine + "-linux-gnu-gcc"};
}

}  // namespace

std::unique_ptr<Starter> make_helper_starter(DeviceSession& session,
                                             const std::vector<std::string>& compiler) {
  const auto chosen = environment_variable("TANDEM_DEVICE_CC");
  if (chosen == "none") {
    return nullptr;
  }
  HelperInstaller installer(session);
  bool ready = installer.is_installed() || installer.build_here(chosen ? split_words(*chosen) : compiler);
  if (!ready && chosen) {
    throw UsageError(
        fmt::format("TANDEM_DEVICE_CC, '{}', built no helper that runs on {}{}; name a C compiler for "
                    "the device, or 'none'",
                    *chosen, session.url().text, as_aside(installer.complaint)));
  }
  for (const auto& usual : usual_compilers(session.machine)) {
    ready = ready || installer.build_here({usual});
  }
  return ready || installer.build_there() ? std::make_unique<HelperStarter>(installer.path()) : nullptr;
}

}  // namespace tandem
