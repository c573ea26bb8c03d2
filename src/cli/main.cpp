#include <cstdio>
#include <iostream>

#include "cli/subcommand.hpp"
#include "process/run.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "variant/borrowing.hpp"

namespace {

tandem::ExitStatus complain(const std::exception& error, tandem::ExitStatus status) {
  std::cout.flush();
  std::cerr << "tandem: error: " << error.what() << '\n';
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  auto status = tandem::ExitStatus::failed;
  try {
    // A commit's build starts its compilers so, through a link in its folder `tandem`.
    if (argc > 2 && std::string_view(argv[1]) == "--compile") {
      const std::vector<std::string> command(argv + 2, argv + argc);
      if (tandem::borrow_object(tandem::fs::path(argv[0]).parent_path().parent_path(), command)) {
        return 0;
      }
      tandem::become(command);
    }
    tandem::set_up_process(argv[0]);
    tandem::start_spawner();
    tandem::catch_interrupts();
    // CTest passes no signal on to its tests.
    if (tandem::is_started_by_ctest()) {
      tandem::end_with_parent();
    }
    status = tandem::dispatch(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const tandem::UsageError& error) {
    status = complain(error, tandem::ExitStatus::usage);
  } catch (const std::exception& error) {
    status = complain(error, tandem::ExitStatus::failed);
  }
  tandem::resume_interrupt();
  return static_cast<int>(status);
}
