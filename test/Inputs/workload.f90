! Repeated products of small matrices, as `optsched tune --entry` calls them.
function workload() bind(c)
  use iso_c_binding
  integer(c_int64_t) :: workload
  real(c_double), save :: a(6, 6) = 0.125d0
  real(c_double) :: b(6, 6)
  integer :: turn, i, j

  do turn = 1, 100
    do j = 1, 6
      do i = 1, 6
        b(i, j) = 0.1d0 + sum(a(i, :) * a(:, j))
      end do
    end do
    a = b / 2
  end do
  workload = transfer(a(2, 3), workload)
end function
