#include "schedule/batching.hpp"

#include <algorithm>
#include <tuple>

namespace tandem {
namespace {

/// Start-up should be a small part of a launch. In turns, the sooner the other side follows, the more noise
/// they share.
Seconds room_for(const Bid& bid, const Circumstances& given) {
  return (bid.wish.pace.schedule == Schedule::lockstep ? 50 : 4) * given.startup * std::ssize(bid.sides);
}

Seconds best_rank(const Bundle& bundle) { return std::ranges::min_element(bundle, {}, &Bid::rank)->rank; }

/// The bids are all of one kind.
void deal(Bundle bids, const Circumstances& given, bool mix, std::vector<Bundle>& bundles) {
  const Wish wish = bids.front().wish;
  // Whether a few predecessors are enough shows only without those of other cases.
  const bool is_alone = wish.pace.company == Company::none || (wish.is_probe && wish.pace.stretch);
  if (wish.pace.company == Company::predecessors && !is_alone) {
    bundles.push_back(std::move(bids));
    return;
  }
  const Seconds room = is_alone ? Seconds(0) : room_for(bids.front(), given);
  const std::size_t most = std::min(most_selectors_in_batch, mix ? (bids.size() + 1) / 2 : bids.size());
  Seconds cost = Seconds::max();
  std::size_t bytes = 0;
  for (Bid& bid : bids) {
    if (cost >= room || bid.cost >= room || bundles.back().size() >= most || bytes >= most_bytes_in_batch()) {
      bundles.emplace_back();
      cost = {};
      bytes = 0;
    }
    cost += bid.cost;
    bytes += bid.selector_bytes;
    bundles.back().push_back(std::move(bid));
  }
}

bool can_share_launch(const Wish& one, const Wish& other, bool starts_cheaply) {
  Pace alike = other.pace;
  // A thorough round may run up to twice as long as it needs, and so may any that saves a dear start-up.
  const auto [shorter, longer] = std::minmax(one.pace.sample_time, other.pace.sample_time);
  const bool may_run_longer =
      one.kind != RoundKind::quick || (!starts_cheaply && one.pace.schedule == Schedule::lockstep);
  if (may_run_longer && shorter && *longer <= 2 * *shorter) {
    alike.sample_time = one.pace.sample_time;
  }
  return (one.kind == RoundKind::quick) == (other.kind == RoundKind::quick) &&
         one.is_probe == other.is_probe && one.pace == alike;
}

}  // namespace

bool Bid::take_in(std::size_t track, const Wish& wished, const Order& its_sides) {
  // These cases run in each other's launches anyway, and in lockstep a slower pace suits every case.
  Wish both = wished;
  Pace& pace = both.pace;
  Wish own = wish;
  if (pace.schedule == Schedule::lockstep && own.pace.schedule == Schedule::lockstep) {
    pace.slice = own.pace.slice = std::max(pace.slice, own.pace.slice);
    pace.sample_time = own.pace.sample_time = std::max(pace.sample_time, own.pace.sample_time);
    pace.parallel = own.pace.parallel = pace.parallel && own.pace.parallel;
    pace.company = own.pace.company = std::max(pace.company, own.pace.company);
  }
  // Any layout that is new to a case serves it.
  if (pace.layout > 0 && own.pace.layout > 0) {
    pace.layout = own.pace.layout = std::max(pace.layout, own.pace.layout);
  }
  if (sides != its_sides || !can_share_launch(own, both, true)) {
    return false;
  }
  wish = own;
  wish.pace.sample_time = std::max(own.pace.sample_time, pace.sample_time);
  wishes.emplace_back(track, wished);
  return true;
}

std::vector<Bundle> bundle(std::vector<Bid> bids, const Circumstances& given, bool mix,
                           std::mt19937_64& random) {
  for (std::size_t left = bids.size(); left > 1; --left) {
    std::swap(bids[left - 1], bids[random() % left]);
  }
  std::vector<Bundle> kinds;
  std::vector<Bundle> bundles;
  for (Bid& bid : bids) {
    if (bid.wish.pace.company == Company::none) {
      bundles.emplace_back().push_back(std::move(bid));
      continue;
    }
    const auto kind = std::ranges::find_if(kinds, [&](const Bundle& known) {
      return known.front().sides == bid.sides &&
             can_share_launch(known.front().wish, bid.wish, given.starts_cheaply());
    });
    (kind == kinds.end() ? kinds.emplace_back() : *kind).push_back(std::move(bid));
  }
  for (Bundle& kind : kinds) {
    deal(std::move(kind), given, mix, bundles);
  }
  // Each launch that needs the machine to itself stops all lanes, so those follow each other.
  std::vector<std::tuple<bool, Seconds, std::size_t>> keys;
  keys.reserve(bundles.size());
  for (const Bundle& each : bundles) {
    keys.emplace_back(!each.front().wish.pace.parallel, best_rank(each), keys.size());
  }
  std::ranges::sort(keys);
  std::vector<Bundle> ordered;
  ordered.reserve(keys.size());
  for (const auto& [exclusive, rank, place] : keys) {
    ordered.push_back(std::move(bundles[place]));
  }
  return ordered;
}

}  // namespace tandem
