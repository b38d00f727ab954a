! Three calls on consecutive lines. Each reports the CPU time that it took.
subroutine work(wanted, spent)
  real(8) :: wanted, spent, start, now
  real(8), volatile :: value
  integer :: i
  call cpu_time(start)
  now = start
  value = 1
  do while (now - start < wanted)
    do i = 1, 100000
      value = value * 0.5d0 + 1
    end do
    call cpu_time(now)
  end do
  spent = now - start
end subroutine

subroutine three()
  real(8) :: a, b, c
  call work(0.10d0, a) ! first
  call work(0.06d0, b) ! second
  call work(0.04d0, c) ! third
  print '(a, f9.6)', 'first', a, 'second', b, 'third', c
end subroutine

program calls
  call three()
end program
