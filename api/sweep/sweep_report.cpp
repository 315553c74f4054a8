#include "api/sweep/sweep_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <sstream>

#include "core/words.hpp"

namespace surfheat {
namespace {

/// Its words, but for those with a digit, a slash or an extension.
std::string kind_of(const std::string& message) {
  std::string kind;
  std::istringstream words(message);
  for (std::string word; words >> word;) {
    const bool is_file = word.find('.') < word.size() - 1 && word.find('.') + 8 > word.size();
    if (word.find_first_of("0123456789/") == std::string::npos && !is_file) {
      kind += word + ' ';
    }
  }
  return kind;
}

}  // namespace

bool SweepReport::is_new(const std::string& message, const std::string& name,
                         std::map<std::string, Repeats>& kinds) {
  Repeats& repeats = kinds.try_emplace(kind_of(message), Repeats{message}).first->second;
  if (repeats.cases.empty() || repeats.cases.back() != name) {
    repeats.cases.push_back(name);
  }
  return repeats.cases.size() == 1;
}

void SweepReport::show(const CaseResult& result, std::size_t done, std::optional<int> rank) {
  const std::string& name = sweep_.names()[result.index];
  for (const std::string& message : result.notes) {
    if (is_new(message, name, notes_)) {
      context_.note(fmt::format("{}: {}", name, message));
    }
  }
  for (const std::string& message : result.warnings) {
    if (is_new(message, name, warnings_)) {
      context_.warn(fmt::format("{}: {}", name, message));
    }
  }
  if (result.status == CaseStatus::failed) {
    context_.error(fmt::format("{}: {}", name, result.error));
    return;
  }
  context_.say(fmt::format("[{}/{}] {}: {} after {}{}{}", done, sweep_.names().size(), name,
                           name_of(result.status), duration_text(result.seconds),
                           rank ? fmt::format(" on rank {}", *rank) : "",
                           result.misfit ? fmt::format(", misfit {:.6g}", *result.misfit) : ""));
}

void SweepReport::conclude(const std::vector<CaseResult>& results) {
  constexpr std::size_t quoted_size = 60;
  for (const auto& [kind, repeats] : warnings_) {
    if (repeats.cases.size() > 1) {
      const std::string& message = repeats.message;
      context_.warn(fmt::format("\"{} ...\" also in: {}",
                                message.substr(0, message.find(' ', quoted_size)),
                                some_of({repeats.cases.begin() + 1, repeats.cases.end()})));
    }
  }
  const CaseResult* best = nullptr;
  for (const CaseResult& result : results) {
    if (result.misfit && (best == nullptr || result.misfit < best->misfit)) {
      best = &result;
    }
  }
  if (best != nullptr) {
    context_.say(fmt::format("least misfit: {:.6g}, in {}", best->misfit.value_or(0),
                             sweep_.names()[best->index]));
    if (const std::vector<std::string> keys = sweep_.keys_at_an_end(best->index); !keys.empty()) {
      context_.warn(
          fmt::format("the least misfit is at an end of the list for {}, so a better value may lie "
                      "beyond it. Extend the list, or use `surfheat fit`",
                      fmt::join(keys, " and for ")));
    }
  }
}

}  // namespace surfheat
