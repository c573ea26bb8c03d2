#include "launch/agent.hpp"

#include <algorithm>
#include <cstddef>

#include "process/system.hpp"

namespace tandem {
namespace {

constexpr unsigned char agent_image[]{
#include "launch/agent_bytes.inc"
};

static_assert(agent::board_descriptor == first_inherited_descriptor &&
              agent::result_descriptor == first_inherited_descriptor + 1);

agent::Board& board_in(const SharedMemory& memory) {
  return *reinterpret_cast<agent::Board*>(memory.bytes().data());
}

}  // namespace

Agent::Agent(std::size_t lanes) : image_("tandem-agent", sizeof agent_image) {
  std::ranges::copy(agent_image, image_.bytes().begin());
  while (boards_.size() < lanes) {
    boards_.emplace_back("tandem-board", sizeof(agent::Board));
  }
}

void Agent::give_orders(std::size_t lane, const agent::Orders& orders) {
  // The samples need no clearing, and most of their pages are never touched.
  std::ranges::fill(boards_[lane].bytes().first(offsetof(agent::Board, samples)), 0);
  board_in(boards_[lane]).orders = orders;
}

void Agent::seat(Launch& launch, std::size_t lane, std::size_t index) const {
  Environment& environment = launch.command.environment;
  const auto own =
      environment.contains("LD_PRELOAD") ? environment["LD_PRELOAD"] : environment_variable("LD_PRELOAD");
  environment["LD_PRELOAD"] = image_.path().generic_string() + (own ? ":" + *own : "");
  environment[agent::seat_variable] = std::to_string(index);
  launch.inherited = {boards_[lane].path()};
}

const agent::Board& Agent::board(std::size_t lane) const { return board_in(boards_[lane]); }

}  // namespace tandem
