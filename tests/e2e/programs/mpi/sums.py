"""Two ranks pass a number and add theirs up."""
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
for step in range(5):
    for tag in 7, 8:
        if world.rank == 0:
            world.send(20, 1, tag)
        else:
            world.recv(source=0, tag=tag)
    total = array("i", [20 + 2 * world.rank])
    world.Allreduce(MPI.IN_PLACE, total)
if world.rank == 0:
    print("the sum is", total[0])
