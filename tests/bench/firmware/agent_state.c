/* What firmware sets aside for an agent with four links and a host port, or for a bus. */
#include <vpmt/bus.h>

struct vpmt_agent bench_agent;
struct vpmt_agent_port bench_agent_ports[VPMT_PORTS];
struct vpmt_bus_port bench_bus;
