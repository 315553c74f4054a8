#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/peaks/basic_peak_records.hpp"

namespace surfheat {

template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<cuda::CudaExecutor, float>&,
                                                        Rows, const Field&, const EnthalpyView&,
                                                        const std::vector<PeakLevel>&);
template std::unique_ptr<PeakRecords> make_peak_records(DeviceState<cuda::CudaExecutor, double>&,
                                                        Rows, const Field&, const EnthalpyView&,
                                                        const std::vector<PeakLevel>&);

}  // namespace surfheat
