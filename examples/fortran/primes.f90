! Counts the primes below a limit. Rank 0 collects the counts as they come in.
! port/main.go is the same program in Go, line for line.
!
!   mpifort examples/fortran/primes.f90 -o primes && mpiexec -n 2 ./primes
program primes
  implicit none
  include 'mpif.h'
  integer, parameter :: tag = 7
  integer :: rank, nranks, ierror, class, limit, found, total, n, i, which
  integer :: status(MPI_STATUS_SIZE)
  integer, allocatable :: counts(:), requests(:), sources(:)
  integer(kind=MPI_ADDRESS_KIND) :: tag_ub
  logical :: flag

  call MPI_INIT(ierror)
  call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierror)
  call MPI_COMM_SIZE(MPI_COMM_WORLD, nranks, ierror)

  if (rank == 0) limit = 100000
  call MPI_BCAST(limit, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
  found = 0
  do n = max(2, rank * limit / nranks), (rank + 1) * limit / nranks - 1
    if (is_prime(n)) found = found + 1
  end do

  if (rank /= 0) then
    call MPI_SEND(found, 1, MPI_INTEGER, 0, tag, MPI_COMM_WORLD, ierror)
  else
    allocate(counts(nranks - 1), requests(nranks - 1), sources(nranks - 1))
    do i = 1, nranks - 1
      call MPI_IRECV(counts(i), 1, MPI_INTEGER, i, tag, MPI_COMM_WORLD, requests(i), ierror)
    end do
    total = found
    do i = 1, nranks - 1
      call MPI_WAITANY(nranks - 1, requests, which, status, ierror)
      sources(which) = status(MPI_SOURCE)
      total = total + counts(which)
    end do
    do i = 1, nranks - 1
      print '(a, i0, a, i0)', 'rank ', sources(i), ' found ', counts(i)
    end do
    print '(i0, a, i0)', total, ' primes below ', limit

    call MPI_COMM_GET_ATTR(MPI_COMM_WORLD, MPI_TAG_UB, tag_ub, flag, ierror)
    if (flag) print '(a, i0)', 'the largest tag is ', tag_ub

    call MPI_COMM_SET_ERRHANDLER(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
    call MPI_SEND(found, 1, MPI_INTEGER, nranks, tag, MPI_COMM_WORLD, ierror)
    n = ierror
    call MPI_ERROR_CLASS(n, class, ierror)
    if (class == MPI_ERR_RANK) print '(a, i0)', 'there is no rank ', nranks
  end if
  call MPI_FINALIZE(ierror)

contains

  logical function is_prime(n)
    integer, intent(in) :: n
    integer :: d
    is_prime = .false.
    do d = 2, int(sqrt(dble(n)))
      if (mod(n, d) == 0) return
    end do
    is_prime = .true.
  end function

end program
