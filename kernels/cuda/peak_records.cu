#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/peaks/basic_peak_records.hpp"

namespace surfheat {

template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<cuda::CudaExecutor, float>&,
                                                        const Field&,
                                                        const std::vector<PeakLevel>&);
template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<cuda::CudaExecutor, double>&,
                                                        const Field&,
                                                        const std::vector<PeakLevel>&);

}  // namespace surfheat
