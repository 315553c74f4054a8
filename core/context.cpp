#include "core/context.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace surfheat {

std::string_view version() {
  return SURFHEAT_VERSION;
}

Context::Context() : stop_(std::make_shared<Stop>()) {}

void Context::warn(const std::string& message) {
  fmt::print(stderr, "surfheat: warning: {}\n", message);
}

void Context::request_stop() const noexcept {
  stop_->request();
}

void Stop::request() noexcept {
  Clock::rep none = 0;
  requested_at_.compare_exchange_strong(none, Clock::now().time_since_epoch().count());
}

std::optional<Stop::Clock::duration> Stop::age() const noexcept {
  const Clock::rep at = requested_at_;
  return at == 0 ? std::nullopt
                 : std::optional(Clock::now().time_since_epoch() - Clock::duration(at));
}

void Stop::remove_litter() const noexcept {
  if (const auto* paths = litter_.load()) {
    for (const std::filesystem::path& path : *paths) {
      if (rmdir(path.c_str()) != 0) {
        unlink(path.c_str());
      }
    }
  }
}

Litter::Litter(const Context& context, std::vector<std::filesystem::path> paths)
    : stop_(context.stop()), paths_(std::move(paths)) {
  stop_.litter_ = &paths_;
}

Litter::~Litter() {
  const auto* own = &paths_;
  stop_.litter_.compare_exchange_strong(own, nullptr);
}

}  // namespace surfheat
