#pragma once

#include <memory>
#include <vector>

#include "kernels/physics/tile_stage.hpp"

namespace surfheat {

/// A field in either precision, on a processor: `start`, plus `change` unless that is null.
struct AnyField {
  const void* start = nullptr;
  const void* change = nullptr;
  bool is_single = false;

  SURFHEAT_HOST_DEVICE double operator[](Index row) const {
    return is_single ? read<float>(row) : read<double>(row);
  }

 private:
  template <class Real>
  SURFHEAT_HOST_DEVICE Real read(Index row) const {
    return static_cast<const Real*>(start)[row] +
           (change != nullptr ? static_cast<const Real*>(change)[row] : 0);
  }
};

/// The same, to add to.
struct AnySum {
  void* values = nullptr;
  bool is_single = false;

  SURFHEAT_HOST_DEVICE void add(Index row, double amount) const {
    if (is_single) {
      static_cast<float*>(values)[row] += static_cast<float>(amount);
    } else {
      static_cast<double*>(values)[row] += amount;
    }
  }
};

/// The radiation that falls on the sites of some terms, on a processor. Those terms read it as one
/// of their columns: for radiation as the ambient that would send as much, and for sunlight as a
/// factor. So the tiles' kernels know nothing of the exchange.
class Irradiation {
 public:
  virtual ~Irradiation() = default;

  /// Brings the columns up to date. `now` is `time_level` on the processor. Throws ValueOutOfRange.
  virtual void update(const TimeLevel& time_level, const TimeLevelView& now, const AnyField& field,
                      const TilesView& tiles, bool linearises) = 0;

  /// As last linearised: adds to `rate` `factor` times what the emission of `change` gives back.
  virtual void add_response(const AnyField& change, double factor, const TilesView& tiles,
                            const AnySum& rate) = 0;

  /// As of the last update, by condition.
  virtual std::vector<SiteIrradiation> read(Fineness fineness) = 0;
};

struct CpuExecutor;
namespace cuda {
struct CudaExecutor;
}  // namespace cuda

/// Takes the radiation out of `physics`, and gives its terms their columns.
std::unique_ptr<Irradiation> make_irradiation(const CpuExecutor& executor, PackedPhysics& physics);
std::unique_ptr<Irradiation> make_irradiation(const cuda::CudaExecutor& executor,
                                              PackedPhysics& physics);

/// Throws ValueOutOfRange about `value`, if there is a fault.
void report_fault(const ValueFault& fault, const PackedValue& value);

}  // namespace surfheat
