"""Two models of social learning on NK landscapes, and the binary swarm beside them."""
