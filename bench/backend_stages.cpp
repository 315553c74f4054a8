#include "bench/backend_stages.hpp"

#include <utility>

namespace surfheat::bench {
namespace {

class BackendStages final : public StageLoop {
 public:
  BackendStages(Backend& backend, std::vector<Stage> stages, const StartFields& start)
      : backend_(backend),
        stages_(std::move(stages)),
        current_(uploaded(start.current)),
        previous_(uploaded(start.previous)),
        forcing_(uploaded(start.forcing)),
        sum_(backend.make_field()) {}

  void run() override {
    backend_.run_stages(stages_, current_, previous_, forcing_, sum_);
    backend_.wait();
  }
  std::vector<double> result() override { return backend_.download(current_); }

 private:
  Field uploaded(const std::vector<double>& values) {
    Field field = backend_.make_field();
    backend_.upload(values, field);
    return field;
  }

  Backend& backend_;
  std::vector<Stage> stages_;
  Field current_;
  Field previous_;
  Field forcing_;
  Field sum_;
};

}  // namespace

std::unique_ptr<StageLoop> backend_stages(Backend& backend, const std::vector<Stage>& stages,
                                          const StartFields& start) {
  return std::make_unique<BackendStages>(backend, stages, start);
}

void set_loss(Backend& backend, const PackedOperator& packed, const std::vector<double>& loss) {
  const PackedValue one = PackedValue::constant(1, {1, 1, "one"});
  PackedTerm convection{.law = Law::convection, .value = one, .ambient = one};
  for (Index row = 0; row < packed.rows(); ++row) {
    convection.rows.push_back(row);
    convection.weights.push_back(loss[row] * packed.capacity[row]);
  }
  Field rate = backend.make_field();
  backend.load_physics({.conditions = {convection}})
      ->rate({}, backend.make_field(), rate, Linearise::all);
}

}  // namespace surfheat::bench
