"""An import contract between single modules. Imports inside functions count too."""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, fields, output


class AcyclicModules(Contract):
    ignored_imports = fields.ListField(subfield=fields.StringField())

    def check(self, graph, verbose):
        ignored = {tuple(each.split(" -> ")) for each in self.ignored_imports}
        imports = {
            module: {each for each in graph.find_modules_directly_imported_by(module) if (module, each) not in ignored}
            for module in sorted(graph.modules)
        }
        cycles = []
        while True:
            try:
                TopologicalSorter(imports).prepare()
            except CycleError as error:
                cycles.append(error.args[1][::-1])
                imports[cycles[-1][0]].remove(cycles[-1][1])
            else:
                return ContractCheck(kept=not cycles, metadata={"cycles": cycles})

    def render_broken_contract(self, check):
        for cycle in check.metadata["cycles"]:
            output.print_error(" -> ".join(cycle))
