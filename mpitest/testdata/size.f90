! Prints the size of the world.
program world_size
  implicit none
  include 'mpif.h'
  integer :: ranks, ierror
  call MPI_INIT(ierror)
  call MPI_COMM_SIZE(MPI_COMM_WORLD, ranks, ierror)
  print '(a,i0)', 'Fortran:', ranks
  call MPI_FINALIZE(ierror)
end program
