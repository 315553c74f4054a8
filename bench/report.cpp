#include "bench/report.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "bench/json_report.hpp"
#include "io/text/files.hpp"

namespace surfheat::bench {
namespace {

std::string number_text(double value) {
  return value >= 1e3 && value < 1e9 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string time_text(double seconds) {
  return seconds < 1e-3 ? number_text(1e6 * seconds) + " us"
         : seconds < 1  ? number_text(1e3 * seconds) + " ms"
                        : number_text(seconds) + " s ";
}

std::string list_text(const Figures& figures) {
  std::string text;
  for (const auto& [name, value] : figures) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, number_text(value));
  }
  return text;
}

std::string bound_text(const Bound& bound) {
  return fmt::format("{}: {} (at {} {:g})", bound.name, number_text(bound.value),
                     bound.is_floor ? "least" : "most", bound.limit);
}

std::string title_of(const Report::Entry& entry) {
  const Result& result = entry.result;
  return entry.row + (result.work.empty() ? "" : ": " + result.work) +
         (result.vertices > 0 ? fmt::format("; {}, {} vertices", result.surface, result.vertices)
                              : "");
}

void print_timing(const Timing& timing) {
  fmt::print("  {:<32} {:>9}  {}\n", timing.implementation, time_text(timing.seconds),
             list_text(timing.figures));
  if (!timing.phases.empty()) {
    fmt::print("  {:<32} {:>9}  seconds: {}\n", "", "", list_text(timing.phases));
  }
}

/// Each line ends in `suffix`.
void print_verdicts(const Result& result, bool with_passed_checks, const std::string& suffix) {
  const auto print = [&](const char* verdict, const std::string& text) {
    fmt::print("  {:<8} {}{}\n", verdict, text, suffix);
  };
  for (const Bound& check : result.checks) {
    if (with_passed_checks || !check.holds()) {
      print(check.holds() ? "passed" : "FAILED", bound_text(check));
    }
  }
  for (const Bound& target : result.targets) {
    print(target.holds() ? "met" : "MISSED", bound_text(target));
  }
  if (!result.skipped.empty()) {
    print("SKIPPED", result.skipped);
  }
  if (!result.error.empty()) {
    print("FAILED", result.error);
  }
}

}  // namespace

Report::Report(Facts facts, std::filesystem::path json_file)
    : facts_(std::move(facts)), json_file_(std::move(json_file)) {
  save(false);
  for (const auto& [name, text] : facts_) {
    fmt::print("{:<10} {}\n", name, text);
  }
  std::fflush(stdout);
}

void Report::add(Result result) {
  const Entry& entry = entries_.emplace_back(Entry{row_, std::move(result)});
  fmt::print("\n{}\n", title_of(entry));
  std::ranges::for_each(entry.result.timings, print_timing);
  print_verdicts(entry.result, true, "");
  std::fflush(stdout);
  save(false);
}

void Report::finish() {
  fmt::print("\nsummary\n");
  for (const Entry& entry : entries_) {
    print_verdicts(entry.result, false, fmt::format("  [{}]", title_of(entry)));
  }
  fmt::print("  {}\n", has_failed() ? "a check FAILED" : "no check failed");
  save(true);
}

bool Report::has_failed() const {
  return std::ranges::any_of(entries_, &Result::has_failed, &Entry::result);
}

void Report::save(bool is_complete) const {
  if (!json_file_.empty()) {
    write_bytes(json_file_, json_report(facts_, entries_, is_complete));
  }
}

}  // namespace surfheat::bench
