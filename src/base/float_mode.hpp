#pragma once

namespace heed {

/// While it lives, this thread treats subnormal numbers as zero, because many CPUs take a hundred cycles over each.
class FlushSubnormals {
 public:
  FlushSubnormals();
  ~FlushSubnormals();
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  unsigned saved_ = 0;
};

}  // namespace heed
