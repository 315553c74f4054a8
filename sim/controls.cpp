#include "sim/controls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/state_archive.hpp"

namespace surfheat {

Controls::Controls(std::vector<Control> controls, double tolerance, Sensors sensors)
    : controls_(std::move(controls)),
      slack_(std::max(0.1 * tolerance, 1e-10)),
      sensors_(std::move(sensors)),
      switches_(controls_.size()) {
  for (std::size_t i = 0; i < controls_.size(); ++i) {
    states_ |= controls_[i].starts_on ? 1U << i : 0;
  }
}

Controls::Sample Controls::sample(double time, const Field& field) const {
  Sample found{time, sensors_(time, field)};
  for (std::size_t i = 0; i < controls_.size(); ++i) {
    const double share =
        (found.leads[i] - controls_[i].on_at) / (controls_[i].off_at - controls_[i].on_at);
    found.leads[i] = (states_ >> i & 1U) != 0 ? share - 1 : -share;
  }
  return found;
}

void Controls::settle(double time, const Field& field, const std::function<void()>& enter) {
  std::uint32_t switched = 0;
  for (last_ = sample(time, field); is_due(); last_ = sample(time, field)) {
    for (std::size_t i = 0; i < controls_.size(); ++i) {
      if (!(last_.leads[i] >= -slack_)) {
        continue;
      }
      if ((switched >> i & 1U) != 0) {
        throw std::runtime_error(fmt::format(
            "controls.{}: at t = {:g} s, switching \"{}\" takes its sensor past the other set "
            "point "
            "at once. Let it read what changes gradually, or part the set points further",
            i, time, controls_[i].name));
      }
      switched |= 1U << i;
      states_ ^= 1U << i;
      if (time > 0) {
        switches_[i].push_back(time);
      }
    }
    enter();
  }
  earlier_ = last_;
  expected_ = HUGE_VAL;
}

// By the parabola through the last three samples, which also shows a sensor that has passed its set
// point and come back within the step.
double Controls::crossing_of(std::size_t control) const {
  const double step = trial_.time - last_.time;
  const double start = last_.leads[control];
  const double end = trial_.leads[control];
  const double before = (last_.time - earlier_.time) / step;
  const double bend =
      before > 1e-3 ? (end - start - (start - earlier_.leads[control]) / before) / (1 + before) : 0;
  const double slope = end - start - bend;
  const double top = bend < 0 ? -slope / (2 * bend) : 1;
  if (end > slack_) {
    const double root = std::sqrt(slope * slope - 4 * bend * start);
    const double share = -2 * start / (slope + root);
    return last_.time + step * (share > 0 && share < 1 ? share : start / (start - end));
  }
  const bool has_returned = top > 0.05 && top < 0.95 && start + slope * top / 2 > slack_;
  return has_returned ? last_.time + step * top : HUGE_VAL;
}

bool Controls::overshoots(double time, const Field& next) {
  trial_ = sample(time, next);
  double first = HUGE_VAL;
  for (std::size_t i = 0; i < controls_.size(); ++i) {
    first = std::min(first, crossing_of(i));
  }
  // A sensor that jumps is no nearer after any step.
  if (!(first < time) || time - last_.time < 1e-11 * time) {
    return false;
  }
  // A guess that was too late once is likely to be so again, by less.
  const bool has_missed = time == expected_ && first - last_.time > 0.5 * (time - last_.time);
  expected_ =
      std::max(has_missed ? first - 0.3 * (time - first) : first, last_.time + 5e-12 * time);
  return true;
}

void Controls::accept() {
  earlier_ = std::exchange(last_, trial_);
  expected_ = HUGE_VAL;
}

bool Controls::is_due() const {
  return std::ranges::any_of(last_.leads, [&](double lead) { return lead >= -slack_; });
}

void Controls::serialize(StateArchive& archive) {
  archive.number("controls.states", states_);
  archive.number("controls.expected", expected_);
  for (const auto& [name, own] :
       {std::pair{"controls.earlier", &earlier_}, {"controls.last", &last_}}) {
    archive.number(name + std::string(".time"), own->time);
    archive.list(name + std::string(".leads"), own->leads);
  }
  for (std::size_t i = 0; i < switches_.size(); ++i) {
    std::size_t count = switches_[i].size();
    archive.number(fmt::format("controls.{}.count", i), count);
    switches_[i].resize(count);
    if (count > 0) {
      archive.list(fmt::format("controls.{}.switches", i), switches_[i]);
    }
  }
}

}  // namespace surfheat
