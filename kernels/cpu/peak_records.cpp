#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/peaks/basic_peak_records.hpp"

namespace surfheat {

template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<CpuExecutor, float>&,
                                                        const Field&,
                                                        const std::vector<PeakLevel>&);
template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<CpuExecutor, double>&,
                                                        const Field&,
                                                        const std::vector<PeakLevel>&);

}  // namespace surfheat
