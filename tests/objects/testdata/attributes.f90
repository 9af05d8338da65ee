! Prints attribute values and error classes. port_test.go has the same program in Go.
module callbacks
  implicit none
  include 'mpif.h' ! mpi.mod suits only the compiler that made it
contains
  subroutine scale(old, key, factor, value_in, value_out, flag, ierror)
    integer :: old, key, ierror
    integer(kind=MPI_ADDRESS_KIND) :: factor, value_in, value_out
    logical :: flag
    value_out = factor * value_in
    flag = .true.
    ierror = MPI_SUCCESS
  end subroutine

  subroutine forget(object, key, value, extra, ierror)
    integer :: object, key, ierror
    integer(kind=MPI_ADDRESS_KIND) :: value, extra
    call show('deleted', value + extra, .true.)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine complain(comm, code)
    integer :: comm, code
    call show_class('handler', code)
  end subroutine

  subroutine show(what, value, flag)
    character(*) :: what
    integer(kind=MPI_ADDRESS_KIND) :: value
    logical :: flag
    if (flag) print '(a,a,1x,i0)', '> ', what, value
    if (.not. flag) print '(a,a,a)', '> ', what, ' unset'
  end subroutine

  subroutine show_class(what, code)
    character(*) :: what
    integer :: code, class, ierror
    character(8) :: name
    call MPI_ERROR_CLASS(code, class, ierror)
    name = 'other'
    if (class == MPI_SUCCESS) name = 'success'
    if (class == MPI_ERR_RANK) name = 'rank'
    if (class == MPI_ERR_TAG) name = 'tag'
    if (class == MPI_ERR_COUNT) name = 'count'
    if (class == MPI_ERR_COMM) name = 'comm'
    if (class == MPI_ERR_TYPE) name = 'type'
    print '(a,a,1x,a)', '> ', what, trim(name)
  end subroutine
end module

program attributes
  use, intrinsic :: iso_c_binding, only: c_ptr
  use callbacks
  implicit none
  integer :: ierror, key, comm, dup, pair, twin, win, handler, data(1)
  integer(kind=MPI_ADDRESS_KIND) :: value, factor = 3, none = 0, big = 5000000000_8, bytes = 48
  logical :: flag
  type(c_ptr) :: base

  call MPI_INIT(ierror)
  call MPI_COMM_SET_ERRHANDLER(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
  call MPI_COMM_SET_ERRHANDLER(MPI_COMM_SELF, MPI_ERRORS_RETURN, ierror)
  call MPI_COMM_GET_ATTR(MPI_COMM_WORLD, MPI_TAG_UB, value, flag, ierror)
  call show('tag_ub', value, flag)

  call MPI_COMM_CREATE_KEYVAL(scale, forget, key, factor, ierror)
  call MPI_COMM_DUP(MPI_COMM_WORLD, comm, ierror)
  call MPI_COMM_GET_ATTR(comm, key, value, flag, ierror)
  call show('comm', value, flag)
  call MPI_COMM_SET_ATTR(comm, key, big, ierror)
  call MPI_COMM_DUP(comm, dup, ierror)
  call MPI_COMM_GET_ATTR(dup, key, value, flag, ierror)
  call show('dup', value, flag)
  call MPI_COMM_DELETE_ATTR(comm, key, ierror)
  call MPI_COMM_FREE(dup, ierror)
  call MPI_COMM_FREE_KEYVAL(key, ierror)

  call MPI_TYPE_CREATE_KEYVAL(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, key, none, ierror)
  call MPI_TYPE_CONTIGUOUS(2, MPI_INTEGER, pair, ierror)
  call MPI_TYPE_SET_ATTR(pair, key, -big, ierror)
  call MPI_TYPE_DUP(pair, twin, ierror)
  call MPI_TYPE_GET_ATTR(twin, key, value, flag, ierror)
  call show('type', value, flag)

  call MPI_WIN_ALLOCATE(bytes, 4, MPI_INFO_NULL, comm, base, win, ierror)
  call MPI_WIN_GET_ATTR(win, MPI_WIN_SIZE, value, flag, ierror)
  call show('win_size', value, flag)
  call MPI_WIN_GET_ATTR(win, MPI_WIN_DISP_UNIT, value, flag, ierror)
  call show('disp_unit', value, flag)
  call MPI_WIN_CREATE_KEYVAL(MPI_WIN_NULL_COPY_FN, forget, key, none, ierror)
  call MPI_WIN_SET_ATTR(win, key, bytes, ierror)
  call MPI_WIN_DELETE_ATTR(win, key, ierror)
  call MPI_WIN_GET_ATTR(win, key, value, flag, ierror)
  call show('win', value, flag)
  call MPI_WIN_FREE(win, ierror)
  call show_class('free', ierror)

  call MPI_SEND(data, 1, MPI_INTEGER, 0, -7, comm, ierror)
  call show_class('send', ierror)
  call MPI_SEND(data, -1, MPI_INTEGER, 0, 0, comm, ierror)
  call show_class('send', ierror)
  call MPI_SEND(data, 1, MPI_DATATYPE_NULL, 0, 0, comm, ierror)
  call show_class('send', ierror)
  call MPI_BARRIER(MPI_COMM_NULL, ierror)
  call show_class('barrier', ierror)
  call MPI_COMM_CREATE_ERRHANDLER(complain, handler, ierror)
  call MPI_COMM_SET_ERRHANDLER(comm, handler, ierror)
  call MPI_SEND(data, 1, MPI_INTEGER, 99, 0, comm, ierror)
  call MPI_FINALIZE(ierror)
end program
