package loader

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// crayFolders lists where Cray's modules put libraries, apart from LD_LIBRARY_PATH.
func crayFolders() []string {
	return append(filepath.SplitList(os.Getenv("CRAY_LD_LIBRARY_PATH")), "/opt/cray/pe/lib64")
}

// loadGTL loads Cray's GPU transport layer. There is one for each maker of GPUs, and it loads only
// where that maker's run time is installed.
func loadGTL() error {
	names := []string{"libmpi_gtl_cuda.so.0", "libmpi_gtl_hsa.so.0", "libmpi_gtl_ze.so.0"}
	for _, name := range names {
		if _, err := open(name, makeGlobal); err == nil {
			return nil // the program links it
		}
	}
	folders := append([]string{""}, crayFolders()...)
	if root := os.Getenv("CRAY_MPICH_ROOTDIR"); root != "" {
		folders = append([]string{filepath.Join(root, "gtl/lib")}, folders...)
	}
	var failures []error
	for _, folder := range folders {
		for _, name := range names {
			_, err := open(filepath.Join(folder, name), global)
			if err == nil {
				return nil
			}
			failures = append(failures, err)
		}
	}
	return fmt.Errorf("MPICH_GPU_SUPPORT_ENABLED is 1, but no GPU transport library of Cray's can be loaded; "+
		"load the craype-accel module, or unset the variable:\n%w", errors.Join(failures...))
}
