! Sets an attribute as compiled Fortran does.
subroutine put(kind, handle, key) bind(c)
  use iso_c_binding
  include 'mpif.h'
  integer(c_int), value :: kind, handle, key
  integer :: ierror
  integer(kind=MPI_ADDRESS_KIND) :: value = 5000000000_MPI_ADDRESS_KIND
  select case (kind)
  case (0)
    call MPI_Comm_set_attr(handle, key, value, ierror)
  case (1)
    call MPI_Win_set_attr(handle, key, value, ierror)
  case (2)
    call MPI_Type_set_attr(handle, key, value, ierror)
  end select
end subroutine
