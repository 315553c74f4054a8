#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "kernels/device_state.hpp"
#include "kernels/physics/physics.hpp"
#include "kernels/physics/value_view.hpp"

namespace surfheat {

/// The parts of a PackedPhysics, in the memory of an Executor's processor.
template <class Executor>
struct LoadedPhysics {
  using Reducer = typename Executor::Reducer;

  /// A copy on the processor, which takes no memory if the list is empty.
  template <class T>
  class List {
    using Array = typename Executor::template Buffer<T>;

   public:
    explicit List(const std::vector<T>& values) : size_(count_of(values)) {
      if (size_ > 0) {
        array_.emplace(stored_as<Array>(values));
      }
    }
    Index size() const { return size_; }
    const T* data() const { return array_ ? array_->data() : nullptr; }

   private:
    Index size_;
    std::optional<Array> array_;
  };

  struct Quantity {
    explicit Quantity(PackedValue packed)
        : numbers(std::exchange(packed.numbers, {})),
          knots(packed.knots),
          code(packed.code),
          facts(std::move(packed)) {}

    ValueView view(const Moment& moment) const {
      return view_of(facts, moment.uniforms, numbers.data(), knots.data(), code.data());
    }

    List<double> numbers;
    List<double> knots;
    List<Instruction> code;
    PackedValue facts;
  };

  struct Places {
    explicit Places(const Sites& sites) : positions(sites.positions), normals(sites.normals) {}

    SitesView view(const Moment& moment) const {
      return {positions.data(), normals.data(), moment.time};
    }

    List<Vec3> positions;
    List<Vec3> normals;
  };

  struct Condition {
    explicit Condition(const PackedCondition& packed)
        : law(packed.law),
          rows(packed.rows),
          weights(packed.weights),
          sites(packed.sites),
          value(packed.value),
          ambient(packed.ambient) {
      if (law == Law::fixed) {
        heat.emplace();
      }
    }

    Law law;
    List<Index> rows;
    List<double> weights;
    Places sites;
    Quantity value;
    Quantity ambient;
    /// For the watts, and if the law is `fixed`, for the heat in its rows.
    Reducer power;
    std::optional<Reducer> heat;
  };

  struct Conductivity {
    explicit Conductivity(const PackedConductivity& packed)
        : value(packed.value),
          sites(packed.sites),
          entries(packed.entries),
          rows(packed.rows),
          term_starts(packed.term_starts),
          term_weights(packed.term_weights),
          term_sites(packed.term_sites) {}

    Quantity value;
    Places sites;
    List<Index> entries;
    List<Index> rows;
    List<Index> term_starts;
    List<double> term_weights;
    List<Index> term_sites;
    Reducer fault;
  };
};

}  // namespace surfheat
