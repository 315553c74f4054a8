#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/peaks/basic_peak_records.hpp"

namespace surfheat {

template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<CpuExecutor, float>&, Rows,
                                                        const Field&, const EnthalpyView&,
                                                        const std::vector<PeakLevel>&);
template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<CpuExecutor, double>&, Rows,
                                                        const Field&, const EnthalpyView&,
                                                        const std::vector<PeakLevel>&);

}  // namespace surfheat
