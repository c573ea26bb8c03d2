#include "process/system.hpp"

#include "process/windows/native.hpp"

// These need the system's main header first.
#include <fcntl.h>
#include <io.h>
#include <tlhelp32.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "model/error.hpp"
#include "model/host.hpp"
#include "process/backend.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

std::string text_in_registry(const char* key, const char* name) {
  std::array<char, 256> text{};
  auto size = static_cast<DWORD>(text.size());
  return ::RegGetValueA(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, nullptr, text.data(), &size) ==
                 ERROR_SUCCESS
             ? std::string(trimmed(text.data()))
             : "unknown";
}

HANDLE console_of(int descriptor) {
  return ::GetStdHandle(descriptor == standard_error ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
}

[[noreturn]] void refuse_lending() {
  throw Error("builds cannot share objects on this system; delete the build folder's tandem/variants");
}

}  // namespace

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  wide.resize(
      static_cast<std::size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

const Abilities& abilities() {
  // Wine answers the calls for a child's CPU time and memory with success, and with wrong values.
  static const bool is_wine =
      ::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
  static const Abilities some{
      .cpu_time = !is_wine, .peak_memory = !is_wine, .pinning = true, .ends_trees = true};
  return some;
}

const Conventions& conventions() {
  static const Conventions own{
      .null_device = "NUL",
      .terminal_device = "CONOUT$",
      .program_suffix = ".exe",
      .library_path = "PATH",
      .list_separator = ';',
      .backslash_in_paths = true,
      .shell = {"cmd", "/c"},
      // A command line holds 32,767 characters, and escaping may double the names.
      .most_selector_bytes = 12288,
      .shared_folder = environment_variable("ProgramData").value_or("C:/ProgramData")};
  return own;
}

void set_up_process(const char* /*own_name*/) {
  // MSVC's server for debug information ends with the build that started it, so no other build may use it.
  ::_putenv_s("_MSPDBSRV_ENDPOINT_", ("tandem" + std::to_string(backend::process_id())).c_str());
  for (std::FILE* stream : {stdin, stdout, stderr}) {
    ::_setmode(::_fileno(stream), _O_BINARY);
  }
  for (const int descriptor : {standard_output, standard_error}) {
    if (DWORD mode = 0; ::GetConsoleMode(console_of(descriptor), &mode) != 0) {
      ::SetConsoleMode(console_of(descriptor), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
      ::SetConsoleOutputCP(CP_UTF8);
    }
  }
}

int backend::process_id() { return static_cast<int>(::GetCurrentProcessId()); }

int parent_process_id() {
  const Handle all = own_handle(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{.dwSize = sizeof entry};
  for (BOOL more = ::Process32FirstW(all.get(), &entry); more != 0;
       more = ::Process32NextW(all.get(), &entry)) {
    if (entry.th32ProcessID == ::GetCurrentProcessId()) {
      return static_cast<int>(entry.th32ParentProcessID);
    }
  }
  return 0;
}

/// Names ignore case here, and the system wants them in order.
std::vector<std::string> backend::environment_with(const Environment& changes) {
  std::map<std::string, std::string> by_name;
  for (char** entry = _environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    by_name[lower_case(text.substr(0, text.find('=', 1)))] = text;
  }
  for (const auto& [name, value] : changes) {
    by_name.erase(lower_case(name));
    if (value) {
      by_name[lower_case(name)] = name + "=" + *value;
    }
  }
  std::vector<std::string> all;
  all.reserve(by_name.size());
  for (auto& entry : by_name) {
    all.push_back(std::move(entry.second));
  }
  return all;
}

fs::path driver_path() {
  constexpr std::size_t longest_path = 32768;
  std::wstring path(longest_path, L'\0');
  path.resize(::GetModuleFileNameW(nullptr, path.data(), longest_path));
  return path;
}

// Only the compiler launcher calls these two, and that needs symbolic links.
void become(const std::vector<std::string>& /*argv*/) { refuse_lending(); }
bool succeeds_quietly(const std::vector<std::string>& /*argv*/) { refuse_lending(); }

std::optional<int> terminal_width(int descriptor) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (::GetConsoleScreenBufferInfo(console_of(descriptor), &screen) == 0) {
    return std::nullopt;
  }
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

std::vector<int> allowed_cores() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  ::GetProcessAffinityMask(::GetCurrentProcess(), &own, &all);
  std::vector<int> cores;
  // The mask is empty for a process that spans several groups of processors.
  for (int core = 0; core == 0 || own != 0; ++core, own >>= 1) {
    if ((own & 1) != 0 || own == 0) {
      cores.push_back(core);
    }
  }
  return cores;
}

backend::Machine backend::read_machine() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  ::GlobalMemoryStatusEx(&memory);
  return {environment_variable("COMPUTERNAME").value_or("unknown"),
          "Windows build " +
              text_in_registry(R"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)", "CurrentBuildNumber"),
          environment_variable("PROCESSOR_ARCHITECTURE").value_or("unknown"),
          text_in_registry(R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", "ProcessorNameString"),
          static_cast<std::int64_t>(memory.ullTotalPhys)};
}

}  // namespace tandem
