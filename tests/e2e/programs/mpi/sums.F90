! Two ranks pass a number and add theirs up, through the binding that BINDING names.
program sums
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
#if BINDING == 3
  type(MPI_Request) :: request
#else
  integer :: request
#endif
  integer :: rank, error, step, own, total
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  own = 20
  do step = 1, 5
    if (rank == 0) then
      call MPI_Send(own, 1, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, error) ! the first send
      call MPI_Send(own, 1, MPI_INTEGER, 1, 8, MPI_COMM_WORLD, error) ! the second send
    else
      call MPI_Recv(total, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
      call MPI_Irecv(total, 1, MPI_INTEGER, 0, 8, MPI_COMM_WORLD, request, error)
      call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    end if
    total = own + 2 * rank
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  if (rank == 0) print '(a, i0)', 'the sum is ', total
  call MPI_Finalize(error)
end program
