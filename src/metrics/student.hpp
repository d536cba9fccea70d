#pragma once

// These follow Student's t distribution, whose `degrees` of freedom need not be whole.
namespace heed {

/// Returns the probability of a value further from 0 than `t`, on either side.
double student_two_tails(double t, double degrees);

/// Finds the `t` for which that probability is `tails`.
double student_critical_value(double tails, double degrees);

}  // namespace heed
