#pragma once

namespace surfheat::cpu {

/// How scattered values get into a SIMD vector. Results are the same either way.
enum class Gather { instruction, single_loads };

/// The faster of the two here, by a brief trial on the first call. The instruction set does not
/// tell: gather instructions are fast on recent Intel processors, but slow on AMD's, and on older
/// Intel ones with the microcode against Downfall.
Gather fastest_gather();

}  // namespace surfheat::cpu
