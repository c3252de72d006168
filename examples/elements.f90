! Applies a 5x5 stiffness matrix to each element of a mesh, and prints a checksum.
module elements
  implicit none
contains
  subroutine apply(count, stiffness, field, force)
    integer, intent(in) :: count
    double precision, intent(in) :: stiffness(5, 5), field(5, 5, count)
    double precision, intent(out) :: force(5, 5, count)
    double precision :: k(5, 5), u(5, 5)
    integer :: element, i, j

    k = stiffness
    do element = 1, count
      u = field(:, :, element)
      do j = 1, 5
        do i = 1, 5
          force(i, j, element) = k(i, 1) * u(1, j) + k(i, 2) * u(2, j) + k(i, 3) * u(3, j) &
                               + k(i, 4) * u(4, j) + k(i, 5) * u(5, j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use elements
  implicit none
  double precision :: stiffness(5, 5), field(5, 5, 100), force(5, 5, 100)
  integer :: i

  stiffness = reshape([(dble(mod(i * 7, 11)), i = 1, 25)], [5, 5])
  field = reshape([(dble(mod(i * 5, 13)), i = 1, 2500)], [5, 5, 100])
  call apply(100, stiffness, field, force)
  print '(F12.1)', sum(force)
end program
