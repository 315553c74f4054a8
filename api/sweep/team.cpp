#include "api/sweep/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <thread>
#include "core/call_scope.hpp"

namespace surfheat {
namespace {

using namespace std::chrono_literals;

/// It is sent as this letter, and then a number: a case, or an Ending.
enum class Order : char { prepare = 'p', run = 'r', end = 'e' };

void give(Ranks& ranks, int rank, Order order, std::size_t number) {
  ranks.send(rank, static_cast<char>(order) + std::to_string(number));
}

/// MPI's own waits keep a core busy, so this one sleeps, for longer as it goes on.
Ranks::Message wait_for_message(Ranks& ranks, const std::function<void()>& meanwhile = [] {}) {
  for (auto pause = 50us;; pause = std::min(pause + pause / 4, 5000us)) {
    // A first look may only bring the message in.
    for (int look = 0; look < 2; ++look) {
      if (std::optional<Ranks::Message> message = ranks.poll()) {
        return std::move(*message);
      }
    }
    meanwhile();
    std::this_thread::sleep_for(pause);
  }
}

/// Ranks that agree on it mean the same by a case's number.
std::string listing_of(const Cases& cases, std::size_t sample) {
  Notices unheard;
  std::string text = cases.config(sample, unheard).resolved_json;
  for (std::size_t index = 0; index < cases.names().size(); ++index) {
    text += '\n' + cases.names()[index];
    for (const std::string& value : cases.sweep().values(index)) {
      text += ',' + value;
    }
  }
  return fmt::format("#{}", std::hash<std::string>()(text));
}

/// For a fault outside any case, after which the other ranks would wait for ever.
template <class Work>
void or_abort(Ranks& ranks, Context& context, const Work& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    context.error(fmt::format("rank {}: {}", ranks.rank(), failure.what()));
    ranks.abort();
  }
}

}  // namespace

void prepare_team(Ranks& ranks, const Cases& cases, std::size_t sample) {
  const std::string expected = listing_of(cases, sample);
  for (int rank = 1; rank < ranks.size(); ++rank) {
    give(ranks, rank, Order::prepare, sample);
  }
  std::map<int, std::string> faults;
  for (int answers = 1; answers < ranks.size(); ++answers) {
    const auto [rank, answer] = wait_for_message(ranks);
    if (answer != expected) {
      faults[rank] = answer.starts_with('#') ? "it sees other cases than rank 0" : answer;
    }
  }
  if (!faults.empty()) {
    throw BadInput(fmt::format("rank {}: {}. Every rank needs the same command, files and folder",
                               faults.begin()->first, faults.begin()->second));
  }
}

std::future<void> serve_team(Ranks& ranks, Ledger& ledger, Context& context) {
  const auto give_case = [&ranks, &ledger](int rank) {
    const std::optional<std::size_t> index = ledger.next(rank);
    if (index) {
      give(ranks, rank, Order::run, *index);
    }
    return index.has_value();
  };
  std::future<void> service;
  or_abort(ranks, context, [&] {
    int busy = 0;
    for (int rank = 1; rank < ranks.size(); ++rank) {
      busy += give_case(rank) ? 1 : 0;
    }
    service = std::async(std::launch::async, [&ranks, &ledger, &context, give_case, busy] {
      or_abort(ranks, context, [&] {
        for (int left = busy; left > 0;) {
          const auto [rank, bytes] = wait_for_message(ranks, [&] { ledger.save_if_due(); });
          ledger.record(case_result_from(bytes), rank);
          left -= give_case(rank) ? 0 : 1;
        }
        ledger.save_now();  // Rank 0 may be in its own case for long yet.
      });
    });
  });
  return service;
}

void dismiss_team(Ranks& ranks, Ending ending) {
  for (int rank = 1; rank < ranks.size(); ++rank) {
    give(ranks, rank, Order::end, static_cast<std::size_t>(ending));
  }
}

Ending work_in_team(Ranks& ranks, const Case& problem, const SweepOptions& options,
                    const Isolation& isolation, Context& context) {
  const CallScope scope(context);
  const NeedsUnwinding unwinding(context);
  std::optional<Cases> cases;
  std::optional<CaseRunner> runner;
  const auto prepare = [&](std::size_t sample) -> std::string {
    try {
      Notices unheard;
      cases.emplace(problem, options, context, unheard);
      if (sample >= cases->names().size()) {
        return "#";
      }
      runner.emplace(*cases, sample, isolation);
      return listing_of(*cases, sample);
    } catch (const std::exception& fault) {
      return fault.what();
    }
  };
  Ending ending = Ending::failed;
  or_abort(ranks, context, [&] {
    for (;;) {
      const std::string message = wait_for_message(ranks).bytes;
      const auto order = static_cast<Order>(message.at(0));
      const std::size_t number = std::stoul(message.substr(1));
      if (order == Order::end) {
        ending = static_cast<Ending>(number);
        return;
      }
      ranks.send(0, order == Order::prepare ? prepare(number)
                                            : to_bytes(runner.value().run(number, [] {})));
    }
  });
  return ending;
}

}  // namespace surfheat
