! physics.f90: a module procedure with an inlined function, and an external subroutine.
module physics
  implicit none
  private :: speed
contains
  real function speed(energy)
    real, intent(in) :: energy
    speed = sqrt(energy)
  end function

  subroutine advance(x)
    real, intent(inout) :: x
    x = x + speed(x)
  end subroutine
end module

subroutine scale_down(x)
  real, intent(inout) :: x
  x = 3.0 / x
end subroutine
